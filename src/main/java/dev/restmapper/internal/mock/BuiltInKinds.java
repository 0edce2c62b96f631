package dev.restmapper.internal.mock;

import com.google.common.base.Suppliers;
import com.google.common.io.ByteSource;
import com.google.common.io.Resources;
import dev.restmapper.internal.wire.JsonBodies;
import dev.restmapper.internal.wire.Wire;
import dev.restmapper.internal.wire.WireParser;
import dev.restmapper.mapping.RestMapping;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The built-in kinds, from documents recorded on kube-apiserver 1.34.3 with default settings. */
public final class BuiltInKinds {
  private static final Supplier<List<RestMapping>> ALL =
      Suppliers.memoize(
          () -> Stream.concat(load("api.json", true), load("apis.json", false)).toList());

  private BuiltInKinds() {}

  public static List<RestMapping> all() {
    return ALL.get();
  }

  private static Stream<RestMapping> load(String name, boolean core) {
    ByteSource document = Resources.asByteSource(Resources.getResource(BuiltInKinds.class, name));
    try {
      Wire.Root root = JsonBodies.parse(name, document, Wire.Root.class);
      return new WireParser(name)
          .aggregated(root, core).values().stream()
              .flatMap(contents -> contents.mappings().stream());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
