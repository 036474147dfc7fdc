<?php

namespace App;

use Illuminate\Database\Schema\Blueprint;
use Illuminate\Support\Facades\Bus;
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
            Schema::create('job_batches', function (Blueprint $table) {
                $table->string('id')->primary();
                $table->string('name');
                $table->integer('total_jobs');
                $table->integer('pending_jobs');
                $table->integer('failed_jobs');
                $table->text('failed_job_ids');
                $table->mediumText('options')->nullable();
                $table->integer('cancelled_at')->nullable();
                $table->integer('created_at');
                $table->integer('finished_at')->nullable();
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
                $charge = new $job($key, Jobs\Order::find($reference), $amount, $currency);
                $ship = new Jobs\ShipOrder($reference);
                match (getenv('APP_SHIPS')) {
                    'chain' => Bus::chain([$charge, $ship])->onQueue('payments')->dispatch(),
                    'batch' => Bus::batch([$charge])->allowFailures()->then($ship)->onQueue('payments')->dispatch(),
                    default => dispatch($charge)->onQueue('payments'),
                };
            }
        });
        $this->command('app:complete {key} {reference} {id}', fn ($key, $reference, $id) => Payments::complete($key, $reference, $id));
    }
}
