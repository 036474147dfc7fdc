<?php

// Answers one line for each line that it reads:
//   make SEED      a random failed envelope, as Symfony's own serializer writes it
//   compare A B    "same" if B is A's object graph less the failure stamp
// Bodies travel in base64.

namespace App;

use Symfony\Component\Messenger\Envelope;
use Symfony\Component\Messenger\Stamp;
use Symfony\Component\Messenger\Transport\Serialization\PhpSerializer;

require 'Symfony/Component/Messenger/autoload.php';

enum Method: string
{
    case Card = 'card';
    case Sepa = 'sepa';
}

class Parental
{
    private $secret;

    public function hide($value): static
    {
        $this->secret = $value;

        return $this;
    }
}

final class Node extends Parental implements Stamp\StampInterface
{
    public $open;

    public function __construct(protected $guarded = null, private $secret = null)
    {
    }
}

final class Custom
{
    public function __construct(private $value)
    {
    }

    public function __serialize(): array
    {
        return [7 => $this->value];
    }

    public function __unserialize(array $data): void
    {
        $this->value = $data[7];
    }
}

// Its body takes slots, and may hold references, that the outer format does not show.
final class Opaque implements \Serializable
{
    public function __construct(private $value)
    {
    }

    public function serialize()
    {
        return serialize($this->value);
    }

    public function unserialize($data)
    {
        $this->value = unserialize($data);
    }
}

final class Maker
{
    private const TEXTS = ['', 'é', '\\', '\\0', "\0", '"', "'", '";}', 'r:3;', 's:1:"x";', "\n", 'plain'];

    private array $objects = [];
    private array $variables = ['a', 2, null];

    public function __construct(private bool $opaque, private bool $binary)
    {
    }

    public function envelope(): Envelope
    {
        $failure = new Stamp\SentToFailureTransportStamp('async');
        $stamps = [$failure, new Stamp\RedeliveryStamp(0), new Node($this->value(3)), new Stamp\HandledStamp($this->value(2), 'h')];
        if (0 === mt_rand(0, 4)) {
            $stamps[] = new Stamp\SentToFailureTransportStamp('async');
        }
        if (0 === mt_rand(0, 19)) {
            $this->objects[] = $failure;
        }
        shuffle($stamps);

        return new Envelope(new Node($this->value(4), [$this->value(3), $this->value(3), $this->value(3)]), $stamps);
    }

    private function value(int $depth)
    {
        switch (mt_rand(0, $depth > 0 ? 11 : 4)) {
            case 0:
                return $this->pick([null, true, false, -7, \PHP_INT_MAX, 0.1, -1e100, \INF]);
            case 1:
                return $this->text();
            case 2:
                return $this->pick(Method::cases());
            case 3:
            case 4:
                return $this->objects ? $this->pick($this->objects) : null;
            case 5:
                return new Custom($this->value($depth - 1));
            case 6:
                return $this->opaque ? new Opaque($this->value($depth - 1)) : new \ArrayObject([$this->value($depth - 1)]);
            case 7:
            case 8:
                $array = [$this->value($depth - 1), $this->text() => $this->value($depth - 1)];
                $array[] = &$this->variables[mt_rand(0, 2)];

                return $array;
        }
        // Known before its members are, so that they can point back at it.
        $this->objects[] = $node = new Node();
        $node->open = $this->value($depth - 1);

        return $node->hide($this->value($depth - 1));
    }

    private function text(): string
    {
        return $this->pick(self::TEXTS).$this->pick(self::TEXTS).($this->binary ? "\xff" : '');
    }

    private function pick(array $choices)
    {
        return $choices[mt_rand(0, \count($choices) - 1)];
    }
}

// Unlike the serializer's own decode, this accepts classes that it does not have.
function graph(string $line): Envelope
{
    $body = base64_decode($line);

    return unserialize(stripslashes(str_ends_with($body, '}') ? $body : base64_decode($body)));
}

while ($words = array_filter(explode(' ', trim((string) fgets(\STDIN))), 'strlen')) {
    if ('make' === $words[0]) {
        mt_srand((int) $words[1]);
        $envelope = (new Maker(0 === mt_rand(0, 3), 0 === mt_rand(0, 5)))->envelope();
        echo base64_encode((new PhpSerializer())->encode($envelope)['body']), "\n";
        continue;
    }
    // serialize() shows which values are one and the same, which == does not.
    $expected = serialize(graph($words[1])->withoutAll(Stamp\SentToFailureTransportStamp::class));
    echo $expected === serialize(graph($words[2])) ? 'same' : 'different', "\n";
}
