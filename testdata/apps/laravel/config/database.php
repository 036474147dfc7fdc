<?php

$common = ['database' => env('DB_NAME'), 'username' => env('DB_USER'), 'password' => ''];

return [
    'default' => env('DB_DRIVER'),
    'migrations' => 'migrations',
    'connections' => [
        'pgsql' => ['driver' => 'pgsql', 'host' => env('DB_SOCKET'), 'charset' => 'utf8'] + $common,
        'mysql' => ['driver' => 'mysql', 'unix_socket' => env('DB_SOCKET'), 'charset' => 'utf8mb4'] + $common,
    ],
    'redis' => [
        'client' => 'phpredis',
        'options' => ['prefix' => 'shop_'],
        'default' => ['host' => '127.0.0.1', 'port' => env('REDIS_PORT')],
    ],
];
