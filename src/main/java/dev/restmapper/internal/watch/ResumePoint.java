package dev.restmapper.internal.watch;

import java.time.Duration;

/**
 * The resource version that the next watch can start from, for as long as it can be trusted.
 *
 * <p>A server says so when a version is too old, but two faults are mute. A cluster that was
 * restored or created anew accepts a watch from a version that it has not reached, and sends
 * nothing. And a proxy may cut the connection at the same large event each time.
 */
final class ResumePoint {
  /** An outage this long has most likely restarted the server, whose history is gone anyway. */
  private static final Duration LONG_OUTAGE = Duration.ofMinutes(1);

  private static final int MAX_FRUITLESS_BREAKS = 3;

  private String version = "";
  private boolean unconfirmedSinceOutage;
  private int fruitlessBreaks;

  /** Empty if there is none, so that the next watch needs a list before it. */
  String version() {
    return version;
  }

  boolean exists() {
    return !version.isEmpty();
  }

  boolean isUnconfirmedSinceOutage() {
    return unconfirmedSinceOutage;
  }

  void listed(String ofList) {
    // A watch from "0" starts anywhere, so that is no version.
    version = ofList.equals("0") ? "" : ofList;
    confirm();
  }

  /** A watch from no version begins with all objects in no order, so their versions are no use. */
  void sawEvent(String ofEvent) {
    version = exists() ? ofEvent : "";
    confirm();
  }

  private void confirm() {
    unconfirmedSinceOutage = false;
    fruitlessBreaks = 0;
  }

  void forget() {
    version = "";
  }

  void outageHasLasted(Duration time) {
    unconfirmedSinceOutage = true;
    if (time.compareTo(LONG_OUTAGE) > 0) {
      forget();
    }
  }

  /** A server that knows the version sends at least a bookmark in the time of a whole watch. */
  void watchLasted() {
    if (unconfirmedSinceOutage) {
      forget();
    }
  }

  void watchBrokeEarly() {
    if (++fruitlessBreaks > MAX_FRUITLESS_BREAKS) {
      forget();
    }
  }
}
