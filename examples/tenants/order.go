package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"net/http"
	"strconv"
)

const (
	maxBytes  = 8 << 20
	maxPixels = 13_000_000 // a small file can claim a huge image
	maxSize   = 1024
)

// An order is a request that has been read and checked.
type order struct {
	tenant tenant
	upload []byte
	size   int
}

type orderKey struct{}

// orderOf is for the handlers behind takeOrders.
func orderOf(r *http.Request) order { return r.Context().Value(orderKey{}).(order) }

// takeOrders comes before any queue, so that neither a bad request nor a slow upload
// holds a place. Also, net/http notices that a client has gone only once its body is read.
func takeOrders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		o, status, err := readOrder(w, r)
		if err != nil {
			http.Error(w, err.Error(), status)
			return
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), orderKey{}, o)))
	})
}

func readOrder(w http.ResponseWriter, r *http.Request) (o order, status int, err error) {
	if o.tenant, err = identify(r); err != nil {
		return o, http.StatusForbidden, err
	}
	o.size, err = strconv.Atoi(cmp.Or(r.URL.Query().Get("size"), "256"))
	if err != nil || o.size < 1 || o.size > maxSize {
		return o, http.StatusBadRequest, fmt.Errorf("size must be from 1 to %d", maxSize)
	}
	o.upload, err = io.ReadAll(http.MaxBytesReader(w, r.Body, maxBytes))
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		return o, http.StatusRequestEntityTooLarge, fmt.Errorf("the upload must be at most %d MiB", maxBytes>>20)
	} else if err != nil {
		return o, http.StatusBadRequest, fmt.Errorf("cannot read the upload: %w", err)
	}
	header, _, err := image.DecodeConfig(bytes.NewReader(o.upload))
	if err != nil {
		return o, http.StatusUnsupportedMediaType, fmt.Errorf("the upload must be a JPEG or a PNG: %w", err)
	}
	if pixels := int64(header.Width) * int64(header.Height); pixels < 1 || pixels > maxPixels {
		return o, http.StatusUnprocessableEntity,
			fmt.Errorf("the image is %d by %d: it must have from 1 to %d pixels", header.Width, header.Height, maxPixels)
	}
	return o, http.StatusOK, nil
}
