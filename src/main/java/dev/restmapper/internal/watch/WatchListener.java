package dev.restmapper.internal.watch;

import dev.restmapper.internal.wire.StreamFailure;
import java.time.Instant;
import java.util.List;

/**
 * Hears what a {@link ListWatch} sees, one call at a time and on a worker, so it may block. If it
 * throws for an object, the list-and-watch reports that it is down, and later lists again.
 */
public interface WatchListener {
  /** The server has begun to send a list. A list that fails has no end, and another one begins. */
  void listBegan();

  /** The next objects of the list: a page, or a part of a large one. */
  void listed(List<ServerObject> objects);

  /**
   * Any object that was not listed since the list began is gone.
   *
   * @param resourceVersion the list's version, or empty
   */
  void listEnded(String resourceVersion);

  /** The object was added or changed. A server may also repeat one that was not. */
  void applied(ServerObject object);

  void deleted(ServerObject object);

  /** Follows each event. Every change up to this version, unless it is empty, has been reported. */
  default void reached(String resourceVersion) {}

  /** It is up to date, and stays so until it is down or refused. */
  void watching();

  /**
   * It is not up to date, and keeps trying.
   *
   * @param verb "list" or "watch"
   * @param lastContact when it last knew that it was up to date
   */
  void down(String verb, StreamFailure failure, Instant lastContact);

  /** It may not list or may not watch. It sends nothing until {@link ListWatch#tryAgain}. */
  void refused(String verb, StreamFailure failure);
}
