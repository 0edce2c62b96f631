package dev.restmapper.testing;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.base.Ticker;
import dev.restmapper.internal.discovery.GuardedDiscovery;
import dev.restmapper.internal.discovery.ReadScope;
import dev.restmapper.internal.discovery.Reading;
import dev.restmapper.internal.discovery.Transport;
import dev.restmapper.internal.wire.Reply;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The built-in kinds, from documents recorded on kube-apiserver 1.34.3 with default settings. */
final class BuiltInKinds implements Transport {
  private static final Supplier<List<RestMapping>> ALL = Suppliers.memoize(BuiltInKinds::load);

  private BuiltInKinds() {}

  static List<RestMapping> all() {
    return ALL.get();
  }

  private static List<RestMapping> load() {
    Reading reading =
        new GuardedDiscovery(
                new BuiltInKinds(), new KubernetesSerialization(), Ticker.systemTicker())
            .read(ReadScope.ALL, snapshot -> true);
    if (reading.error() != null) {
      throw new IllegalStateException("Cannot load the built-in kinds", reading.error());
    }
    return reading.catalog().snapshot().mappings();
  }

  @Override
  public CompletableFuture<Reply> get(String path, String accept, @Nullable String etag) {
    try (InputStream document =
        requireNonNull(BuiltInKinds.class.getResourceAsStream(path.substring(1) + ".json"), path)) {
      return CompletableFuture.completedFuture(
          new Reply(200, null, Duration.ZERO, false, true, List.of(document.readAllBytes())));
    } catch (IOException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  @Override
  public boolean isClosed() {
    return false;
  }
}
