package dev.restmapper.internal.wire;

import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.base.Throwables;
import com.google.common.collect.Comparators;
import dev.restmapper.internal.text.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.function.UnaryOperator;

/**
 * Why a list or a watch did not work.
 *
 * @param code the HTTP status, or 0 if the server gave none
 * @param message one line, which is safe to log; it may be empty if there is a status
 * @param retryAfter how long the server asked us to stay away
 */
public record StreamFailure(int code, String message, Duration retryAfter) {
  public StreamFailure {
    message = Text.oneLine(message.strip());
    retryAfter = Comparators.min(retryAfter, Reply.MAX_RETRY_AFTER);
  }

  public static StreamFailure of(String message) {
    return new StreamFailure(0, message, Duration.ZERO);
  }

  /** Names an HTTP client's error without fabric8's own message, which holds the URL. */
  public static StreamFailure ofClientError(Throwable error) {
    Throwable root = Throwables.getRootCause(error);
    String message = nullToEmpty(root.getMessage());
    return of(
        root instanceof IOException && !message.isBlank()
            ? message
            : root.getClass().getSimpleName());
  }

  /**
   * Reads a reply that is not a success. An API server sends a Status or one line of plain text,
   * and only those are quoted: any other body may be a proxy's dump of the request's headers.
   *
   * @param code the HTTP status, or 0 for a watch's error event, where only the body has one
   * @param redact takes credentials out of the server's words, before those are cut short
   */
  public static StreamFailure ofReply(
      int code, String body, Duration retryAfter, UnaryOperator<String> redact) {
    try {
      JsonSlice status = JsonSlice.of(body);
      long seconds = status.get("details").get("retryAfterSeconds").number().orElse(0);
      boolean isStatus = code == 0 || status.get("kind").text().equals("Status");
      return new StreamFailure(
          code != 0 ? code : (int) status.get("code").number().orElse(0),
          isStatus ? redact.apply(status.get("message").text()) : "",
          Comparators.max(retryAfter, Duration.ofSeconds(seconds)));
    } catch (ReadFailure notJson) {
      String text = body.strip();
      boolean isPlainLine = !text.startsWith("<") && !text.contains("\n");
      return new StreamFailure(code, isPlainLine ? redact.apply(text) : "", retryAfter);
    }
  }

  /** Whether the server gave no answer, or said that the fault is its own. */
  public boolean isOutage() {
    return code == 0 || code >= 500;
  }

  /** Whether it comes in the normal course of things, as versions expire and CRDs come and go. */
  public boolean isRoutine() {
    return code == 404 || code == 410 || code == 429;
  }

  /** The reason and the status, for people to read. */
  public String describe() {
    if (code == 0) {
      return message;
    }
    return message.isEmpty() ? "HTTP " + code : message + " (HTTP " + code + ")";
  }
}
