package shop

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// This file writes and reads the one message that the shop has, without reprise's own parser:
// the shop must not share a mistake with what it tests.

// Class is the PHP class of the shop's command.
const Class = `App\Message\ChargeOrder`

const (
	messenger    = `Symfony\Component\Messenger\`
	failureStamp = "SentToFailureTransportStamp"
)

var (
	addSlashes   = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `'`, `\'`, "\x00", `\0`)
	stripSlashes = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`, `\0`, "\x00")
	orderPattern = regexp.MustCompile(`(?s)\x00idempotencyKey";s:\d+:"(.*?)";s:\d+:"[^"]*\x00orderRef";s:\d+:"(.*?)";` +
		`s:\d+:"[^"]*\x00amount";i:(\d+);s:\d+:"[^"]*\x00currency";s:\d+:"(\w*)";}`)
)

func phpString(s string) string { return fmt.Sprintf(`s:%d:"%s";`, len(s), s) }

// phpObject takes the names of private properties, each followed by its serialized value.
func phpObject(class string, properties ...string) string {
	var body strings.Builder
	for i := 0; i < len(properties); i += 2 {
		body.WriteString(phpString("\x00"+class+"\x00"+properties[i]) + properties[i+1])
	}
	return fmt.Sprintf(`O:%d:"%s":%d:{%s}`, len(class), class, len(properties)/2, body.String())
}

// PHP is the order as PHP's serialize() writes it.
func (o Order) PHP() string {
	return phpObject(Class, "idempotencyKey", phpString(o.Key), "orderRef", phpString(o.Reference),
		"amount", fmt.Sprintf("i:%d;", o.Amount), "currency", phpString(o.Currency))
}

// OrderInPHP finds an order in serialized text. It returns the zero Order when there is none.
func OrderInPHP(serialized string) Order {
	match := orderPattern.FindStringSubmatch(serialized)
	if match == nil {
		return Order{}
	}
	amount, _ := strconv.ParseInt(match[3], 10, 64)
	return Order{Key: match[1], Reference: match[2], Amount: amount, Currency: match[4]}
}

func orderIn(body string) Order { return OrderInPHP(stripSlashes.Replace(body)) }

// stamp is one entry of an envelope's stamps: a class, and a list of one.
func stamp(name string, properties ...string) string {
	class := messenger + `Stamp\` + name
	return phpString(class) + "a:1:{i:0;" + phpObject(class, properties...) + "}"
}

func failureStamps(cause string, at time.Time) []string {
	date := `O:17:"DateTimeImmutable":3:{s:4:"date";` + phpString(at.UTC().Format("2006-01-02 15:04:05.000000")) +
		`s:13:"timezone_type";i:3;s:8:"timezone";s:3:"UTC";}`
	return []string{
		stamp("ErrorDetailsStamp", "exceptionClass", phpString(`App\PaymentException`), "exceptionCode", "i:0;",
			"exceptionMessage", phpString(cause), "flattenException", "N;"),
		stamp(failureStamp, "originalReceiverName", phpString("async")),
		stamp("DelayStamp", "delay", "i:0;"),
		stamp("RedeliveryStamp", "retryCount", "i:0;", "redeliveredAt", date),
	}
}

func envelope(o Order, stamps ...string) string {
	stamps = append([]string{stamp("BusNameStamp", "busName", phpString("messenger.bus.default"))}, stamps...)
	return addSlashes.Replace(phpObject(messenger+"Envelope",
		"stamps", fmt.Sprintf("a:%d:{%s}", len(stamps), strings.Join(stamps, "")), "message", o.PHP()))
}
