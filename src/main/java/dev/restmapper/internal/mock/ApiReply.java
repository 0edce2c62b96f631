package dev.restmapper.internal.mock;

import dev.restmapper.internal.json.JsonObject;
import java.util.List;

/** What a request gets: one document, or a watch. */
public sealed interface ApiReply permits ApiReply.Document, Watch {
  /** An object, a list or a Status. */
  record Document(int code, JsonObject body, List<String> warnings) implements ApiReply {
    Document(int code, JsonObject body) {
      this(code, body, List.of());
    }
  }
}
