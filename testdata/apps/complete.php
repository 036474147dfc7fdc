<?php

// The endpoint that completes a paid order, for PHP's built-in server: POST /orders/REFERENCE/complete.
require __DIR__.'/payments.php';

$request = json_decode(file_get_contents('php://input'), true);
App\Payments::complete($request['key'], rawurldecode(explode('/', $_SERVER['REQUEST_URI'])[2]), $request['payment']);
