package dev.restmapper.apply;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.text.Text;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Instant;

/**
 * Whether an object of any kind has become what it asks for. The rules are those of kstatus, from
 * Kubernetes' cli-utils, except that a Job is ready only when it is complete.
 */
public final class ObjectReadiness {
  /** How far an object has got. */
  public enum State {
    /** It is as it asks to be, or has no status that could say otherwise. */
    READY,
    /** Its controller has not got there yet. */
    IN_PROGRESS,
    /** Its controller has given up, or is stuck. */
    FAILED,
    /** It is being deleted. */
    TERMINATING
  }

  private final State state;
  private final String message;

  ObjectReadiness(State state, String message) {
    this.state = state;
    this.message = message;
  }

  /**
   * Judges an object, with no request.
   *
   * @param object the object as a server gave it, with its status; it may be of any class
   * @return its readiness
   */
  public static ObjectReadiness of(HasMetadata object) {
    return ReadinessRules.judge(Json.parseObject(Json.write(object)), Instant.now());
  }

  /** {@return how far the object has got} */
  public State state() {
    return state;
  }

  /** {@return what the state rests on, for people to read} */
  public String message() {
    return message;
  }

  /** Returns the state and the message, on one line. */
  @Override
  public String toString() {
    return state + ": " + Text.oneLine(message);
  }
}
