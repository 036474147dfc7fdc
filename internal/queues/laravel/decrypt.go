package laravel

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"strings"
)

var (
	errNoKey    = errors.New(`the job is encrypted; set "app_key" to the application's APP_KEY`)
	errWrongKey = errors.New(`the job was encrypted under another key than "app_key"; ` +
		`list the APP_KEY that the application had then`)
	errDamaged = errors.New("the encrypted job is damaged")
)

// parseKey reads APP_KEY as Laravel does.
func parseKey(text string) ([]byte, error) {
	key := []byte(text)
	if encoded, ok := strings.CutPrefix(text, "base64:"); ok {
		key, _ = base64.StdEncoding.DecodeString(encoded)
	}
	if len(key) != 16 && len(key) != 32 {
		return nil, errors.New(`"app_key" is not a key of 16 or 32 bytes; copy APP_KEY whole, with its "base64:" prefix`)
	}
	return key, nil
}

// sealed is what Laravel's Encrypter writes. The GCM ciphers fill Tag, and the CBC ones MAC.
type sealed struct {
	IV    []byte `json:"iv"`
	Value []byte `json:"value"`
	MAC   string `json:"mac"`
	Tag   []byte `json:"tag"`
}

// decrypt tries each key in turn, since the application may have rotated its key.
func decrypt(command []byte, keys [][]byte) ([]byte, error) {
	if len(keys) == 0 {
		return nil, errNoKey
	}
	var s sealed
	text, err := base64.StdEncoding.AppendDecode(nil, command)
	if err != nil {
		return nil, errDamaged
	}
	if err := json.Unmarshal(text, &s); err != nil || len(s.IV) == 0 {
		return nil, errDamaged
	}
	for _, key := range keys {
		if plain, err := s.open(key); !errors.Is(err, errWrongKey) {
			return plain, err
		}
	}
	return nil, errWrongKey
}

func (s sealed) open(key []byte) ([]byte, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	if len(s.Tag) > 0 {
		return s.openGCM(block)
	}
	return s.openCBC(block, key)
}

func (s sealed) openGCM(block cipher.Block) ([]byte, error) {
	gcm, err := cipher.NewGCM(block)
	if err != nil || len(s.IV) != gcm.NonceSize() {
		return nil, errDamaged
	}
	plain, err := gcm.Open(nil, s.IV, append(s.Value, s.Tag...), nil)
	if err != nil {
		return nil, errWrongKey
	}
	return plain, nil
}

// openCBC checks the MAC, which Laravel computes over the base64 of the IV and of the value.
func (s sealed) openCBC(block cipher.Block, key []byte) ([]byte, error) {
	if len(s.IV) != aes.BlockSize || len(s.Value) == 0 || len(s.Value)%aes.BlockSize != 0 {
		return nil, errDamaged
	}
	mac := hmac.New(sha256.New, key)
	mac.Write(base64.StdEncoding.AppendEncode(nil, s.IV))
	mac.Write(base64.StdEncoding.AppendEncode(nil, s.Value))
	if claimed, _ := hex.DecodeString(s.MAC); !hmac.Equal(claimed, mac.Sum(nil)) {
		return nil, errWrongKey
	}
	plain := make([]byte, len(s.Value))
	cipher.NewCBCDecrypter(block, s.IV).CryptBlocks(plain, s.Value)
	padding := int(plain[len(plain)-1])
	if padding == 0 || padding > aes.BlockSize {
		return nil, errDamaged
	}
	return plain[:len(plain)-padding], nil
}
