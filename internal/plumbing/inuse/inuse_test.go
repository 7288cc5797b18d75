package inuse

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"
	"testing/synctest"
	"time"
)

func TestRetry(t *testing.T) {
	held := errors.New("held")
	for _, test := range []struct {
		failure, want error
		lasts, takes  time.Duration
	}{
		{held, nil, 0, 0},
		{held, nil, time.Second, time.Second},
		{held, Err, time.Hour, patience},
		{fs.ErrPermission, fs.ErrPermission, time.Hour, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			err := retry(func() error {
				if time.Since(start) < test.lasts {
					return fmt.Errorf("open: %w", test.failure)
				}
				return nil
			}, []error{held})
			if !errors.Is(err, test.want) || time.Since(start) != test.takes {
				t.Errorf("%+v: got %v after %v", test, err, time.Since(start))
			}
		})
	}
}
