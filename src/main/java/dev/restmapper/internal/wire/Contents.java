package dev.restmapper.internal.wire;

import dev.restmapper.mapping.RestMapping;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a group version holds, or why that is not known. */
public record Contents(List<RestMapping> mappings, @Nullable ReadFailure failure) {
  public static final Contents EMPTY = of(List.of());

  public static Contents of(List<RestMapping> mappings) {
    return new Contents(mappings, null);
  }

  public static Contents failed(ReadFailure failure) {
    return new Contents(List.of(), failure);
  }
}
