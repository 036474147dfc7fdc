<?php

return [
    'default' => env('QUEUE_CONNECTION', 'database'),
    'connections' => [
        'database' => ['driver' => 'database', 'table' => 'jobs', 'queue' => 'default', 'retry_after' => 600],
        'redis' => ['driver' => 'redis', 'connection' => 'default', 'queue' => 'default', 'retry_after' => 600],
    ],
    'failed' => ['driver' => 'database-uuids', 'database' => env('DB_DRIVER'), 'table' => 'failed_jobs'],
];
