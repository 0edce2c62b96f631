package dev.restmapper.internal.watch;

import com.google.common.primitives.Longs;
import java.time.Duration;

/**
 * The resource version that the next watch can start from, for as long as it can be trusted.
 *
 * <p>A server says so when a version is too old, but three faults are mute. A cluster that was
 * restored or created anew accepts a watch from a version that it has not reached, and sends
 * nothing. A proxy may cut the connection at the same large event each time. And GKE ends a watch
 * of Events from an expired version with no event at all (kubernetes#137089).
 */
final class ResumePoint {
  /** After this long a restored cluster may have passed our version again, so no check can tell. */
  private static final Duration LONG_OUTAGE = Duration.ofMinutes(1);

  private static final int MAX_FRUITLESS_WATCHES = 3;

  private String version = "";
  private boolean needsCheck;

  /** Whether a list or a check has come since a watch last opened. */
  private boolean verified;

  private int fruitlessWatches;

  /** Empty if there is none, so that the next watch needs a list before it. */
  String version() {
    return version;
  }

  boolean exists() {
    return !version.isEmpty();
  }

  /** Whether the server has to show that it has not gone back to before this version. */
  boolean needsCheck() {
    return needsCheck;
  }

  void listed(String ofList) {
    // A watch from "0" starts anywhere, so that is no version.
    version = ofList.equals("0") ? "" : ofList;
    needsCheck = false;
    verified = true;
    fruitlessWatches = 0;
  }

  /** A watch from no version begins with all objects in no order, so their versions are no use. */
  void sawEvent(String ofEvent) {
    version = exists() ? ofEvent : "";
    fruitlessWatches = 0;
  }

  void forget() {
    version = "";
  }

  void outageHasLasted(Duration time) {
    needsCheck = true;
    if (time.compareTo(LONG_OUTAGE) > 0) {
      forget();
    }
  }

  /**
   * A server that is starting answers 429, and a balancer may have hidden the time before that. One
   * check is enough, or it would take each turn that a rate limit has for the watch.
   */
  void watchThrottled() {
    needsCheck |= !verified;
  }

  void watchOpened() {
    verified = false;
  }

  /** Takes the server's latest version. Versions that are not numbers cannot be compared. */
  void check(String ofServer) {
    needsCheck = false;
    verified = true;
    Long own = Longs.tryParse(version);
    Long servers = Longs.tryParse(ofServer);
    if (own == null || servers == null || servers < own) {
      forget();
    }
  }

  void watchEndedEarly() {
    fruitlessWatches++;
  }

  /** Whether so many watches in a row have ended early, with no event, that another is no use. */
  boolean isFruitless() {
    return fruitlessWatches > MAX_FRUITLESS_WATCHES;
  }

  void watchRanItsTime() {
    fruitlessWatches = 0;
  }
}
