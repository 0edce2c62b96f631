package dev.restmapper.internal.watch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.restmapper.internal.wire.JsonNesting;
import dev.restmapper.internal.wire.JsonSlice;
import dev.restmapper.internal.wire.ReadFailure;
import java.util.OptionalLong;
import java.util.function.Consumer;

/**
 * Reads one page of a list as it arrives, and holds only one item at a time. Its methods throw
 * {@link ReadFailure} for a reply that is not a whole list, which must never pass for an empty one.
 */
public final class PageReader {
  /**
   * What a page says about itself. Text that the server left out is empty.
   *
   * @param items how many items it had
   * @param remaining how many more the server says there are
   */
  public record Page(
      long items, String resourceVersion, String continueToken, OptionalLong remaining) {
    public boolean isLast() {
      return continueToken.isEmpty();
    }
  }

  private final ObjectSplitter items;
  private final JsonNesting nesting = new JsonNesting();

  /** The page without its items, one byte to a character. */
  private final StringBuilder envelope = new StringBuilder();

  private int lastKeyStart;
  private boolean inItems;
  private long count;

  public PageReader(Consumer<ServerObject> objects) {
    items =
        new ObjectSplitter(
            item -> {
              count++;
              objects.accept(ServerObject.of(item));
            });
  }

  public void feed(byte[] bytes) {
    for (int i = 0; i < bytes.length; i++) {
      if (inItems) {
        i = items.feed(bytes, i);
        if (i == bytes.length) {
          return;
        }
        check(bytes[i] == ']');
        inItems = false;
      }
      addToEnvelope(bytes, i);
    }
  }

  private void addToEnvelope(byte[] bytes, int i) {
    if (nesting.isAtDepth(0)) {
      if (JsonNesting.isSpace(bytes[i])) {
        return;
      }
      check(envelope.isEmpty() && bytes[i] == '{');
    } else if (nesting.isAtDepth(1) && bytes[i] == '"') {
      lastKeyStart = envelope.length();
    } else if (nesting.isAtDepth(1) && bytes[i] == '[') {
      inItems = envelope.substring(lastKeyStart).startsWith("\"items\"");
      lastKeyStart = envelope.length();
    }
    nesting.findEnd(bytes, i, i + 1);
    envelope.append((char) (bytes[i] & 0xff));
    ObjectSplitter.checkSize(envelope.length());
  }

  /** Call this when the reply has ended. */
  public Page finish() {
    check(!envelope.isEmpty() && nesting.isAtDepth(0));
    JsonSlice page = JsonSlice.of(envelope.toString().getBytes(ISO_8859_1));
    // Servers spell "no items" as [], null or {}, or leave the member out.
    check(page.get("items").isArray() || page.get("items").members().isEmpty());
    check(
        page.get("kind").text().endsWith("List")
            || page.members().stream().anyMatch(member -> member.name().equals("items")));
    JsonSlice metadata = page.get("metadata");
    return new Page(
        count,
        metadata.get("resourceVersion").text(),
        metadata.get("continue").text(),
        metadata.get("remainingItemCount").number());
  }

  private static void check(boolean isList) {
    if (!isList) {
      throw new ReadFailure("the reply is not a whole Kubernetes list");
    }
  }
}
