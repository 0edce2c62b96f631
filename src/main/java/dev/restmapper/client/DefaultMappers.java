package dev.restmapper.client;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.internal.concurrent.Futures;
import dev.restmapper.internal.fabric8.DerivedClients;
import dev.restmapper.internal.kinds.MapperInternals;
import io.fabric8.kubernetes.client.impl.KubernetesClientImpl;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Keeps one default mapper for each client until that closes, however often it is wrapped. The
 * clients derived from one share it too, unless they impersonate someone else, whose requests may
 * be refused.
 */
final class DefaultMappers {
  /** A client and those derived from it share the future of their closing. */
  @GuardedBy("DefaultMappers.class")
  private static final IdentityHashMap<CompletableFuture<?>, Map<List<?>, DynamicRestMapper>>
      BY_FAMILY = new IdentityHashMap<>();

  private DefaultMappers() {}

  static synchronized DynamicRestMapper of(KubernetesClientImpl client) {
    CompletableFuture<?> closed = client.getClosed();
    var byUser = BY_FAMILY.computeIfAbsent(closed, key -> new HashMap<>());
    boolean isFirst = byUser.isEmpty();
    List<?> user = DerivedClients.impersonation(client);
    DynamicRestMapper mapper = byUser.get(user);
    if (mapper == null || MapperInternals.of(mapper).isClosed()) {
      mapper = DynamicRestMapper.create(client);
      byUser.put(user, mapper);
    }
    if (isFirst) {
      Futures.after(closed, () -> forget(closed).forEach(DynamicRestMapper::close));
    }
    return mapper;
  }

  private static synchronized Collection<DynamicRestMapper> forget(CompletableFuture<?> closed) {
    return requireNonNull(BY_FAMILY.remove(closed)).values();
  }
}
