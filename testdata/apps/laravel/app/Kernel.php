<?php

namespace App;

use Illuminate\Database\Schema\Blueprint;
use Illuminate\Support\Facades\Schema;

final class Kernel extends \Illuminate\Foundation\Console\Kernel
{
    protected function commands(): void
    {
        $this->command('app:setup', function () {
            Schema::create('jobs', function (Blueprint $table) {
                $table->id();
                $table->string('queue')->index();
                $table->longText('payload');
                $table->unsignedTinyInteger('attempts');
                $table->unsignedInteger('reserved_at')->nullable();
                $table->unsignedInteger('available_at');
                $table->unsignedInteger('created_at');
            });
            Schema::create('failed_jobs', function (Blueprint $table) {
                $table->id();
                $table->string('uuid')->unique();
                $table->text('connection');
                $table->text('queue');
                $table->longText('payload');
                $table->longText('exception');
                $table->timestamp('failed_at')->useCurrent();
            });
        });
        // One job in ten is encrypted.
        $this->command('app:dispatch', function () {
            foreach (Payments::unpaid() as $i => [$key, $reference, $amount, $currency]) {
                $job = 9 === $i % 10 ? Jobs\ChargeOrderEncrypted::class : Jobs\ChargeOrder::class;
                dispatch(new $job($key, Jobs\Order::find($reference), $amount, $currency))->onQueue('payments');
            }
        });
    }
}
