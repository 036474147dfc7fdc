<?php

namespace App;

use Doctrine\DBAL\DriverManager;
use Doctrine\Persistence\ConnectionRegistry;
use Symfony\Bundle\FrameworkBundle\FrameworkBundle;
use Symfony\Component\Config\Loader\LoaderInterface;
use Symfony\Component\DependencyInjection\ContainerBuilder;
use Symfony\Component\DependencyInjection\Reference;
use Symfony\Component\HttpKernel\Kernel as BaseKernel;
use Symfony\Component\Messenger\Bridge\Doctrine\Transport\DoctrineTransportFactory;

final class Kernel extends BaseKernel
{
    public function registerBundles(): iterable
    {
        return [new FrameworkBundle()];
    }

    public function registerContainerConfiguration(LoaderInterface $loader): void
    {
        $loader->load(static function (ContainerBuilder $container) {
            $json = 'json' === getenv('APP_SERIALIZER');
            $container->loadFromExtension('framework', [
                'secret' => 'none',
                'serializer' => ['enabled' => $json],
                'property_access' => ['enabled' => $json],
                'property_info' => ['enabled' => $json],
                'messenger' => [
                    'serializer' => ['default_serializer' => $json ? 'messenger.transport.symfony_serializer' : 'messenger.transport.native_php_serializer'],
                    'failure_transport' => 'failed',
                    'transports' => [
                        'async' => ['dsn' => getenv('APP_DSN_async') ?: 'doctrine://default?auto_setup=0', 'retry_strategy' => ['max_retries' => (int) getenv('APP_RETRIES'), 'delay' => 0]],
                        'failed' => ['dsn' => getenv('APP_DSN_failed') ?: 'doctrine://default?auto_setup=0&queue_name=failed', 'retry_strategy' => ['max_retries' => (int) getenv('APP_RETRIES')]],
                    ],
                    'routing' => [Message\ChargeOrder::class => 'async'],
                ],
            ]);
            // Later versions always do this, and refuse the option.
            if (self::MAJOR_VERSION < 6) {
                $container->loadFromExtension('framework', ['messenger' => ['reset_on_message' => true]]);
            }
            $container->register(Connections::class);
            $container->register(DoctrineTransportFactory::class)->addArgument(new Reference(Connections::class))->addTag('messenger.transport_factory');
            $container->register(Message\ChargeOrderHandler::class)->addTag('messenger.message_handler');
            $container->register(Message\DispatchCommand::class)->setAutowired(true)->addTag('console.command', ['command' => 'app:dispatch']);
            $container->register(Message\CompleteCommand::class)->addTag('console.command', ['command' => 'app:complete']);
        });
    }

    public function getProjectDir(): string
    {
        return \dirname(__DIR__);
    }

    public function getCacheDir(): string
    {
        return getenv('APP_VAR').'/cache';
    }

    public function getLogDir(): string
    {
        return getenv('APP_VAR').'/log';
    }
}

// Stands in for DoctrineBundle, which Debian does not package.
final class Connections implements ConnectionRegistry
{
    private ?object $connection = null;

    public function getConnection($name = null): object
    {
        return $this->connection ??= DriverManager::getConnection([
            'driver' => 'pdo_'.getenv('DB_DRIVER'), 'dbname' => getenv('DB_NAME'), 'user' => getenv('DB_USER'),
        ] + ('mysql' === getenv('DB_DRIVER') ? ['unix_socket' => getenv('DB_SOCKET'), 'charset' => 'utf8mb4'] : ['host' => getenv('DB_SOCKET')]));
    }

    public function getDefaultConnectionName(): string
    {
        return 'default';
    }

    public function getConnections(): array
    {
        return ['default' => $this->getConnection()];
    }

    public function getConnectionNames(): array
    {
        return ['default' => 'default'];
    }
}
