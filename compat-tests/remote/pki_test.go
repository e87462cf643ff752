//go:build unix

package remote_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/mysqlbinlog/mysqlbinlog/compat-tests/harness"
)

type identity struct {
	cert *x509.Certificate
	key  *ecdsa.PrivateKey
}

// writePKI fills a new directory with the certificates, keys and lists of the login tests.
func writePKI(t *testing.T) (dir string) {
	t.Helper()
	dir = t.TempDir()
	write := func(name string, data []byte) {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		check(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	read := func(name string) []byte { return readFile(t, filepath.Join(dir, name)) }
	writePEM := func(name, kind string, der []byte, err error) {
		check(t, err)
		write(name, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	before, after := time.Now().AddDate(0, 0, -2), time.Now().AddDate(0, 0, 2)
	var serial int64
	issue := func(file, name string, issuer *identity) *identity {
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		check(t, err)
		serial++
		own := &identity{&x509.Certificate{
			SerialNumber: big.NewInt(serial), Subject: pkix.Name{CommonName: name}, NotBefore: before, NotAfter: after,
		}, key}
		if issuer == nil {
			own.cert.IsCA, own.cert.BasicConstraintsValid, own.cert.KeyUsage = true, true, x509.KeyUsageCertSign|x509.KeyUsageCRLSign
			issuer = own
		}
		der, err := x509.CreateCertificate(rand.Reader, own.cert, issuer.cert, key.Public(), issuer.key)
		writePEM(file+".pem", "CERTIFICATE", der, err)
		own.cert, err = x509.ParseCertificate(der)
		check(t, err)
		der, err = x509.MarshalPKCS8PrivateKey(key)
		writePEM(file+".key", "PRIVATE KEY", der, err)
		return own
	}
	list := func(file string, issuer *identity, until time.Time, revoked ...*identity) {
		template := &x509.RevocationList{Number: big.NewInt(1), ThisUpdate: before, NextUpdate: until}
		for _, holder := range revoked {
			template.RevokedCertificateEntries = append(template.RevokedCertificateEntries,
				x509.RevocationListEntry{SerialNumber: holder.cert.SerialNumber, RevocationTime: before})
		}
		der, err := x509.CreateRevocationList(rand.Reader, template, issuer.cert, issuer.key)
		writePEM(file, "X509 CRL", der, err)
	}
	ca, stranger := issue("ca", "authority", nil), issue("stranger", "stranger", nil)
	server, client := issue("server", "localhost", ca), issue("client", "client", ca)
	list("sound.crl", ca, after, client)
	list("revoked.crl", ca, after, server)
	list("stale.crl", ca, before.Add(time.Hour))
	list("stranger.crl", stranger, after)
	write("junk", []byte("junk\n"))
	write("both.pem", slices.Concat(read("client.pem"), read("client.key")))
	write("bom.pem", slices.Concat([]byte("\ufeff"), read("ca.pem")))
	write("unhashed/ca.pem", read("ca.pem"))
	for target, source := range map[string]string{"cas": "ca.pem", "sound": "sound.crl", "revoked": "revoked.crl"} {
		write(target+"/"+source, read(source))
		harness.Command{Path: harness.Tool(t, harness.MySQL84, "openssl"), Args: []string{"rehash", target}}.In(dir).Output(t)
	}
	// OpenSSL's own tool writes the older version of a list.
	write("index", nil)
	write("ca.cnf", []byte("[ca]\ndefault_ca=d\n[d]\ndatabase=index\ndefault_md=sha256\ndefault_crl_days=2\n"))
	harness.Command{
		Path: harness.Tool(t, harness.MySQL84, "openssl"),
		Args: words("ca -config ca.cnf -gencrl -keyfile ca.key -cert ca.pem -out v1.crl"),
	}.In(dir).Output(t)
	return dir
}
