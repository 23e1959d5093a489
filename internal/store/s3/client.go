package s3

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/encrypt"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

const (
	defaultAttempts = 5
	// stallTime is how long a connection may carry nothing before it is given up.
	stallTime = time.Minute
)

var (
	errSetting = sqlerr.Define("INVALID_S3_SETTING", "22023", sqlerr.IllegalArgument,
		"The setting fs.s3a.<setting> must be <expected>.")
	errNoCredentials = errors.New("there are no credentials. Set fs.s3a.access.key and fs.s3a.secret.key, " +
		"or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY; for a public bucket, set " +
		"fs.s3a.aws.credentials.provider to org.apache.hadoop.fs.s3a.AnonymousAWSCredentialsProvider")
)

// config is everything that tells one client from another.
type config struct {
	host, region           string
	secure, pathStyle      bool
	key, secret, token     string
	anonymous, onlyKeys    bool
	attempts               int
	encryption, encryptKey string
}

type client struct {
	*minio.Core
	attempts   int
	encryption encrypt.ServerSide // nil for the bucket's default
}

// clients outlive statements, so that credentials and regions are looked up once.
var clients sync.Map // by config

func (s *Store) config(bucket string) (c config, err error) {
	get := func(names ...string) (value string) {
		for _, name := range names {
			value = cmp.Or(value, s.settings["bucket."+bucket+"."+name], s.settings[name])
		}
		return strings.TrimSpace(value)
	}
	for _, name := range []string{"assumed.role.arn", "proxy.host", "requester.pays.enabled", "acl.default", "create.storage.class"} {
		if value := get(name); value != "" && !strings.EqualFold(value, "false") {
			return c, sqlerr.NotImplemented("the setting fs.s3a.%s", name)
		}
	}
	provider := get("aws.credentials.provider")
	c = config{
		region:    cmp.Or(get("endpoint.region"), os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
		pathStyle: strings.EqualFold(get("path.style.access"), "true"),
		key:       get("access.key"), secret: get("secret.key"), token: get("session.token"),
		anonymous:  strings.HasSuffix(provider, "AnonymousAWSCredentialsProvider") && !strings.Contains(provider, ","),
		onlyKeys:   strings.HasSuffix(provider, ".SimpleAWSCredentialsProvider") && !strings.Contains(provider, ","),
		encryption: get("encryption.algorithm", "server-side-encryption-algorithm"),
		encryptKey: get("encryption.key", "server-side-encryption.key"),
	}
	if (c.key == "") != (c.secret == "") {
		return c, errSetting.New("setting", "secret.key", "expected", "given together with fs.s3a.access.key")
	}
	if c.attempts, err = strconv.Atoi(cmp.Or(get("attempts.maximum"), strconv.Itoa(defaultAttempts))); err != nil {
		return c, errSetting.New("setting", "attempts.maximum", "expected", "a whole number")
	}
	c.attempts = max(c.attempts, 1)
	endpoint := get("endpoint")
	if endpoint == "" {
		if endpoint = cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL")); endpoint == "" {
			// As in Hadoop, a bucket is found in any region unless the settings name one.
			endpoint, c.region = "s3.amazonaws.com", get("endpoint.region")
		}
	}
	if !strings.Contains(endpoint, "://") && strings.EqualFold(get("connection.ssl.enabled"), "false") {
		endpoint = "http://" + endpoint
	} else if !strings.Contains(endpoint, "://") {
		endpoint = "https://" + endpoint
	}
	at, err := url.Parse(endpoint)
	if err != nil || at.User != nil || at.Host == "" || strings.Trim(at.Path, "/") != "" || at.Scheme != "http" && at.Scheme != "https" {
		return c, errSetting.New("setting", "endpoint", "expected", "a host, or an http or https URL without a user or a path")
	}
	c.host, c.secure = at.Host, at.Scheme == "https"
	return c, nil
}

func (s *Store) client(bucket string) (*client, error) {
	c, err := s.config(bucket)
	if err != nil {
		return nil, err
	}
	if known, ok := clients.Load(c); ok {
		return known.(*client), nil
	}
	made := &client{attempts: c.attempts}
	switch c.encryption {
	case "":
	case "AES256":
		made.encryption = encrypt.NewSSE()
	case "SSE-KMS":
		if made.encryption, err = encrypt.NewSSEKMS(c.encryptKey, nil); err != nil {
			return nil, err
		}
	default:
		return nil, sqlerr.NotImplemented("the S3 encryption %s", c.encryption)
	}
	options := &minio.Options{Secure: c.secure, Region: c.region, MaxRetries: c.attempts, Transport: transport()}
	if c.pathStyle {
		options.BucketLookup = minio.BucketLookupPath
	}
	if options.Creds, err = c.credentials(); err != nil {
		return nil, err
	}
	if made.Core, err = minio.NewCore(c.host, options); err != nil {
		return nil, err
	}
	clients.Store(c, made)
	return made, nil
}

func (c *config) credentials() (*credentials.Credentials, error) {
	switch {
	case c.anonymous:
		return credentials.NewStaticV4("", "", ""), nil
	case c.key != "":
		return credentials.NewStaticV4(c.key, c.secret, c.token), nil
	case c.onlyKeys:
		return nil, errNoCredentials
	}
	providers := []credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}}
	role := cmp.Or(os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE"), os.Getenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"), os.Getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI"))
	if role != "" || !strings.EqualFold(os.Getenv("AWS_EC2_METADATA_DISABLED"), "true") {
		providers = append(providers, &credentials.IAM{Client: &http.Client{Timeout: 3 * time.Second}})
	}
	chain := credentials.NewChainCredentials(providers)
	if found, err := chain.GetWithContext(nil); err != nil || found.AccessKeyID == "" {
		return nil, errNoCredentials
	}
	return chain, nil
}

var transport = sync.OnceValue(func() *http.Transport {
	t, dialer := http.DefaultTransport.(*http.Transport).Clone(), net.Dialer{Timeout: 10 * time.Second}
	// A file that is stored with Content-Encoding: gzip must arrive as it is.
	t.DisableCompression, t.MaxIdleConnsPerHost, t.IdleConnTimeout = true, 64, stallTime/3
	t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dialer.DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return watchedConn{conn}, nil
	}
	return t
})

// watchedConn fails when nothing has moved either way for stallTime.
type watchedConn struct{ net.Conn }

func (c watchedConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallTime)) // it fails only if the read will
	return c.Conn.Read(p)
}

func (c watchedConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallTime))
	return c.Conn.Write(p)
}
