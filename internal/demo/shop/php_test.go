//go:build stacks

package shop_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

func TestSymfonyReadsTheShopsMessages(t *testing.T) {
	const load = `require 'Symfony/Component/Messenger/autoload.php';`
	if exec.Command("php", "-r", load).Run() != nil {
		t.Skip("needs php-cli and php-symfony-messenger")
	}
	w := shoptest.New(t, shop.Options{})
	order := shop.Order{Key: `l'été \ "1"`, Reference: "CMD-1", Amount: 1, Currency: "EUR"}
	w.Seed(shop.Leftover{Order: order})
	message := w.Messages()[0]
	php := exec.Command("php", "-r", load+`
		use Symfony\Component\Messenger\{Stamp, Transport\Serialization\PhpSerializer};
		eval('namespace App\Message; class ChargeOrder { private $idempotencyKey, $orderRef, $amount, $currency;
			function key() { return $this->idempotencyKey; } }');
		$e = (new PhpSerializer)->decode(['body' => stream_get_contents(STDIN)]);
		echo $e->getMessage()->key(), '|', $e->last(Stamp\SentToFailureTransportStamp::class)->getOriginalReceiverName(),
			'|', $e->last(Stamp\ErrorDetailsStamp::class)->getExceptionMessage();`)
	php.Stdin = strings.NewReader(message.Body)
	out, err := php.CombinedOutput()
	if want := order.Key + "|async|" + shop.ErrTimeout.Error(); err != nil || string(out) != want || message.Order != order {
		t.Errorf("Symfony read %q (%v) and the shop %+v, want %q", out, err, message.Order, want)
	}
}
