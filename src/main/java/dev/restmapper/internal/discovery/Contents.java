package dev.restmapper.internal.discovery;

import dev.restmapper.mapping.RestMapping;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a group version holds, or why that is not known. */
record Contents(List<RestMapping> mappings, @Nullable ReadFailure failure) {
  static final Contents EMPTY = of(List.of());

  static Contents of(List<RestMapping> mappings) {
    return new Contents(mappings, null);
  }

  static Contents failed(ReadFailure failure) {
    return new Contents(List.of(), failure);
  }
}
