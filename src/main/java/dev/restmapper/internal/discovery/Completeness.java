package dev.restmapper.internal.discovery;

import static com.google.common.base.Strings.nullToEmpty;

import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.wire.ReadFailure;
import org.jspecify.annotations.Nullable;

/**
 * Whether a catalog is known to leave out no group, as one from a starting server does.
 *
 * <pre>
 * From        On                                                           To
 * PROVEN      a failed read, a partial root, or a 503 for an absent group  UNCHECKED
 * the others  a version gives 404 although its group names it              LOADING
 * the others  the check meets a starting server, or gets no answer         STARTING
 * the others  something in front of the server refuses the check           REFUSED
 * the others  the check passes                                             PROVEN
 * </pre>
 *
 * <p>Reads go on until LOADING or STARTING has ended. From UNCHECKED and REFUSED, the check is made
 * when somebody relies on what the catalog lacks.
 *
 * @param whyNot null if it is proven
 */
public record Completeness(State state, @Nullable Throwable whyNot) {
  /** See the table above. */
  public enum State {
    UNCHECKED,
    LOADING,
    STARTING,
    REFUSED,
    PROVEN
  }

  static final Completeness PROVEN = new Completeness(State.PROVEN, null);
  public static final Completeness UNCHECKED =
      new Completeness(State.UNCHECKED, new ReadFailure("it has not been read in full yet"));
  static final Completeness LOADING =
      starting(State.LOADING, "a group version is registered, but gives 404");

  static Completeness checkFailed(Throwable error) {
    return starting(State.STARTING, nullToEmpty(Futures.causeOf(error).getMessage()));
  }

  /** Its failure has no {@code Retry-After}, since the next request may reach a ready server. */
  static Completeness starting(State state, String sign) {
    return new Completeness(
        state,
        new ReadFailure(
            "the API server may still be starting, so its discovery may be incomplete: " + sign));
  }

  /** Whether there is a sign that the catalog is partial. */
  public boolean isStarting() {
    return state == State.LOADING || state == State.STARTING;
  }
}
