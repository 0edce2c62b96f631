package dev.restmapper.internal.yaml;

import java.util.ArrayList;
import java.util.List;

/**
 * A long text in short strings. The default collector does not move a large array, so it can lack
 * the room for one long string in a heap that is mostly free.
 */
final class ChunkedText implements CharSequence, Appendable {
  private static final int CHUNK = 1 << 14;

  private final List<StringBuilder> chunks = new ArrayList<>();
  private int length;

  @Override
  public ChunkedText append(char c) {
    if (length % CHUNK == 0) {
      // The first chunk grows as it needs to, because a file can hold many short JSON texts.
      chunks.add(new StringBuilder(length == 0 ? 0 : CHUNK));
    }
    chunks.get(length++ / CHUNK).append(c);
    return this;
  }

  @Override
  public ChunkedText append(CharSequence text) {
    return append(text, 0, text.length());
  }

  @Override
  public ChunkedText append(CharSequence text, int start, int end) {
    for (int i = start; i < end; i++) {
      append(text.charAt(i));
    }
    return this;
  }

  @Override
  public int length() {
    return length;
  }

  @Override
  public char charAt(int index) {
    return chunks.get(index / CHUNK).charAt(index % CHUNK);
  }

  @Override
  public String subSequence(int start, int end) {
    return new StringBuilder(end - start).append(this, start, end).toString();
  }

  @Override
  public String toString() {
    return subSequence(0, length);
  }
}
