package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"
)

// maxConnections bounds the load on a server that has stopped answering. One that sheds
// in time needs far fewer.
const maxConnections = 900

// An outcome's times are from when its request was due, so a late start hides nothing.
type outcome struct {
	request
	sent, latency time.Duration
	refused       bool
	bill          time.Duration
}

// send waits for late answers too, so that the percentiles say how late.
func send(url string, requests []request) ([]outcome, error) {
	client := &http.Client{
		Transport: &http.Transport{MaxConnsPerHost: maxConnections, MaxIdleConnsPerHost: maxConnections},
		Timeout:   30 * time.Second,
	}
	defer client.CloseIdleConnections()
	outcomes, errs := make([]outcome, len(requests)), make([]error, len(requests))
	var senders sync.WaitGroup
	start := time.Now()
	for i, r := range requests {
		due := start.Add(r.due)
		time.Sleep(time.Until(due))
		senders.Go(func() {
			o := outcome{request: r, sent: time.Since(due)}
			o.refused, o.bill, errs[i] = post(client, url, r)
			o.latency = time.Since(due)
			outcomes[i] = o
		})
	}
	senders.Wait()
	return outcomes, cmp.Or(errs...)
}

// post returns an error for anything but a refusal for overload or the right thumbnail.
func post(client *http.Client, url string, r request) (refused bool, bill time.Duration, err error) {
	upload, err := http.NewRequest("POST", fmt.Sprint(url, "?size=", thumbnailSize), bytes.NewReader(r.photo.upload))
	if err != nil {
		return false, 0, err
	}
	upload.Header.Set("X-Tenant", r.tenant.String())
	response, err := client.Do(upload)
	if err != nil {
		return false, 0, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return false, 0, err
	case response.StatusCode == http.StatusTooManyRequests:
		return true, 0, nil
	case response.StatusCode != http.StatusOK:
		return false, 0, fmt.Errorf("it answered %s: %s", response.Status, body)
	case !bytes.Equal(body, r.photo.thumb):
		return false, 0, errors.New("it sent the wrong thumbnail")
	}
	var millis float64
	if _, err := fmt.Sscanf(response.Header.Get("Server-Timing"), billFormat, &millis); err != nil {
		return false, 0, fmt.Errorf("it sent no bill: %w", err)
	}
	return false, time.Duration(millis * float64(time.Millisecond)), nil
}
