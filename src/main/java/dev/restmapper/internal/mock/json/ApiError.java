package dev.restmapper.internal.mock.json;

import dev.restmapper.internal.json.JsonObject;
import java.util.List;
import java.util.Map;

/** A refusal, which the client gets as a Status. */
public final class ApiError extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int code;
  private final String reason;
  private final transient JsonObject details;

  public ApiError(int code, String reason, String message) {
    this(code, reason, message, JsonObject.EMPTY);
  }

  public ApiError(int code, String reason, String message, JsonObject details) {
    super(message);
    this.code = code;
    this.reason = reason;
    this.details = details;
  }

  public static ApiError badRequest(String message) {
    return new ApiError(400, "BadRequest", message);
  }

  public static ApiError invalid(String message) {
    return new ApiError(422, "Invalid", message);
  }

  public static ApiError expired(String message) {
    return new ApiError(410, "Expired", message);
  }

  public static JsonObject causes(List<? extends Map<String, String>> causes) {
    return JsonObject.EMPTY.with("causes", causes);
  }

  public int code() {
    return code;
  }

  public JsonObject status() {
    return JsonObject.ofKind("v1", "Status")
        .with("metadata", JsonObject.EMPTY)
        .with("status", "Failure")
        .with("message", getMessage())
        .with("reason", reason)
        .with("details", details.isEmpty() ? null : details)
        .with("code", code);
  }
}
