package dev.restmapper.internal.wire;

import java.time.Duration;
import java.util.concurrent.Executor;

/** Sends the GET requests of lists and watches, whose replies are taken as they arrive. */
public interface StreamTransport {
  /** The longest that a page of a list can take. An API server gives up on one after 60 s. */
  Duration PAGE_TIME = Duration.ofSeconds(70);

  /**
   * One request.
   *
   * @param path the encoded path, with no query
   * @param query the encoded query
   * @param watchTime how long the server was asked to keep the watch open; zero for a list
   */
  record Request(String path, String query, String accept, Duration watchTime) {
    public boolean isWatch() {
      return !watchTime.isZero();
    }
  }

  /** Hears of one request. Nothing follows {@code ended}, {@code failed} or a cancel. */
  interface Receiver {
    /** The server has accepted the request. */
    void opened();

    /** The next bytes of the reply, which may begin and end anywhere. */
    void received(byte[] bytes);

    /** The server has ended the reply in good order. */
    void ended();

    /** The request was rejected or not answered in time, or its connection broke. */
    void failed(StreamFailure failure);
  }

  /** A request that is under way. */
  interface Call {
    Call NONE = () -> {};

    /** Drops the request. Any thread may call this, at any time. */
    void cancel();
  }

  /**
   * Sends one request, with no retries, and returns at once.
   *
   * @param inOrder runs the receiver's methods, one at a time
   */
  Call send(Request request, Executor inOrder, Receiver receiver);

  /** The least time for which the server is asked to keep a watch open. */
  default Duration watchTime() {
    // A server sends a bookmark once a minute.
    return Duration.ofSeconds(61);
  }

  /** Blanks out any credential that a server has echoed into {@code text}. */
  String redact(String text);

  /** Whether the client underneath has been closed. */
  boolean isClosed();

  /** Cancels every request. The client underneath stays open. */
  void close();
}
