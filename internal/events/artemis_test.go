package events

import (
	"bufio"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"hongbao/internal/testenv"
)

// No package of Artemis is at hand, so these tests check the frames that its manual asks for against a stand-in.

const artemisGreeting = "CONNECTED\nversion:1.2\n" +
	"server:ActiveMQ-Artemis/2.41.0 ActiveMQ Artemis Messaging Engine\n\n\x00"

// listenAsArtemis accepts everything, and passes on the frames that it gets.
func listenAsArtemis(t *testing.T) (url string, frames <-chan string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Require(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	received := make(chan string, 100)
	go func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			answerFrames(connection, received)
		}
	}()
	return "stomp://" + listener.Addr().String(), received
}

func answerFrames(connection net.Conn, received chan<- string) {
	defer connection.Close()
	for reader := bufio.NewReader(connection); ; {
		frame, err := reader.ReadString(0)
		if err != nil {
			return
		}
		received <- frame
		if strings.HasPrefix(frame, "CONNECT\n") {
			_, _ = fmt.Fprint(connection, artemisGreeting)
		} else if strings.Contains(frame, "\nreceipt:") {
			_, _ = fmt.Fprint(connection, "RECEIPT\nreceipt-id:1\n\n\x00")
		}
	}
}

// sendOne delivers an event, and returns the frames that it took.
func sendOne(t *testing.T, sink *ActiveMQ, frames <-chan string) (sent string) {
	t.Helper()
	_, err := sink.Send(t.Context(), []Message{{JSON: []byte(`{"event_id":"1"}`)}})
	testenv.Require(t, err)
	for len(frames) > 0 {
		sent += <-frames
	}
	return sent
}

func TestArtemisIsToldTheBareNameAndTheKindOfDestination(t *testing.T) {
	for path, want := range map[string]string{
		"":               "\ndestination:hongbao.events\ndestination-type:ANYCAST\n",
		"/queue/payouts": "\ndestination:payouts\ndestination-type:ANYCAST\n",
		"/topic/news":    "\ndestination:news\ndestination-type:MULTICAST\n",
	} {
		url, frames := listenAsArtemis(t)
		sink, err := NewActiveMQ(url + path)
		testenv.Require(t, err)
		t.Cleanup(sink.Close)
		if sent := sendOne(t, sink, frames); !strings.Contains(sent, want) {
			t.Errorf("sent %q, want %q in it", sent, want)
		}
	}
}

func TestConnectionThatArtemisWouldHaveClosedIsNotUsed(t *testing.T) {
	url, frames := listenAsArtemis(t)
	sink, err := NewActiveMQ(url)
	testenv.Require(t, err)
	t.Cleanup(sink.Close)
	sendOne(t, sink, frames)
	if sent := sendOne(t, sink, frames); strings.HasPrefix(sent, "CONNECT\n") {
		t.Errorf("a busy connection was replaced: %q", sent)
	}

	sink.usedAt = sink.usedAt.Add(-time.Minute)

	if sent := sendOne(t, sink, frames); !strings.HasPrefix(sent, "CONNECT\n") {
		t.Errorf("a connection was used after a minute of silence: %q", sent)
	}
}
