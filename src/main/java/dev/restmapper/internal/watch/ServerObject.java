package dev.restmapper.internal.watch;

import dev.restmapper.internal.wire.JsonSlice;
import dev.restmapper.internal.wire.ReadFailure;

/** One object from a list or a watch, as the server sent it. Text that it lacks is empty. */
public record ServerObject(String name, String resourceVersion, JsonSlice json) {
  static ServerObject of(JsonSlice json) {
    JsonSlice metadata = json.get("metadata");
    String name = metadata.get("name").text();
    if (name.isEmpty()) {
      throw new ReadFailure("the server sent an object with no name");
    }
    return new ServerObject(name, metadata.get("resourceVersion").text(), json);
  }

  public JsonSlice metadata() {
    return json.get("metadata");
  }
}
