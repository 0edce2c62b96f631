package dev.restmapper.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Longs;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * One JSON value, as the bytes that the server sent for it.
 *
 * <p>The cache keeps those bytes, and needs only a few fields of the metadata. A parser would build
 * the whole tree and spell it anew, and Jackson's streaming API is out of reach because its package
 * differs between versions of fabric8. So this finds where members begin and end, and looks inside
 * only those that it is asked for. A missing or null value reads as an empty one. Any method throws
 * {@link ReadFailure} for a value that is broken or of another type. Not thread-safe.
 */
public final class JsonSlice {
  /**
   * A member of an object.
   *
   * @param key the name as it is spelled, with its quotes
   */
  public record Member(String name, JsonSlice key, JsonSlice value) {}

  private static final byte[] NULL = "null".getBytes(UTF_8);

  private final byte[] bytes;
  private final int start;
  private final int end;
  private @Nullable List<Member> members;

  private JsonSlice(byte[] bytes, int start, int end) {
    this.bytes = bytes;
    this.start = start;
    this.end = end;
  }

  public static JsonSlice of(String json) {
    return of(json.strip().getBytes(UTF_8));
  }

  public static JsonSlice of(byte[] json) {
    return of(json, 0, json.length);
  }

  /** The range must have no space at its ends, and its bytes must not change afterwards. */
  public static JsonSlice of(byte[] bytes, int start, int end) {
    if (start == end) {
      throw broken();
    }
    return new JsonSlice(bytes, start, end);
  }

  public boolean isNull() {
    return end - start == NULL.length && bytes[start] == 'n';
  }

  public boolean isArray() {
    return bytes[start] == '[';
  }

  public JsonSlice get(String name) {
    for (Member member : members()) {
      if (member.name().equals(name)) {
        return member.value();
      }
    }
    return of(NULL);
  }

  public List<Member> members() {
    if (members == null) {
      List<JsonSlice> parts = parts('{', '}');
      if (parts.size() % 2 != 0) {
        throw broken();
      }
      List<Member> found = new ArrayList<>(parts.size() / 2);
      for (int i = 0; i < parts.size(); i += 2) {
        found.add(new Member(parts.get(i).text(), parts.get(i), parts.get(i + 1)));
      }
      members = found;
    }
    return members;
  }

  public List<JsonSlice> elements() {
    return parts('[', ']');
  }

  public String text() {
    if (isNull()) {
      return "";
    }
    expect('"', '"');
    String spelled = new String(bytes, start + 1, end - start - 2, UTF_8);
    return spelled.indexOf('\\') < 0 ? spelled : JsonBodies.unescape(spelled);
  }

  /** Empty unless it is a whole number. */
  public OptionalLong number() {
    Long number = Longs.tryParse(toString());
    return number == null ? OptionalLong.empty() : OptionalLong.of(number);
  }

  public int length() {
    return end - start;
  }

  public void writeTo(ByteBuffer out) {
    out.put(bytes, start, end - start);
  }

  @Override
  public String toString() {
    return new String(bytes, start, end - start, UTF_8);
  }

  /** The values directly inside, with an object's keys among them. */
  private List<JsonSlice> parts(char opening, char closing) {
    List<JsonSlice> parts = new ArrayList<>();
    if (!isNull()) {
      expect(opening, closing);
      int i = start + 1;
      while (i < end - 1) {
        int next = isSeparator(bytes[i]) ? i + 1 : endOfValueAt(i);
        if (!isSeparator(bytes[i])) {
          parts.add(new JsonSlice(bytes, i, next));
        }
        i = next;
      }
    }
    return parts;
  }

  private int endOfValueAt(int from) {
    int i = from;
    if (bytes[i] == '{' || bytes[i] == '[' || bytes[i] == '"') {
      i = new JsonNesting().findEnd(bytes, from, end - 1);
      if (i < 0) {
        throw broken();
      }
    } else {
      while (i < end - 1 && !isSeparator(bytes[i])) {
        i++;
      }
    }
    return i;
  }

  private static boolean isSeparator(byte b) {
    return b == ',' || b == ':' || JsonNesting.isSpace(b);
  }

  private void expect(char first, char last) {
    if (end - start < 2 || bytes[start] != first || bytes[end - 1] != last) {
      throw broken();
    }
  }

  private static ReadFailure broken() {
    return new ReadFailure("the server sent JSON that is broken, or has a value of the wrong type");
  }
}
