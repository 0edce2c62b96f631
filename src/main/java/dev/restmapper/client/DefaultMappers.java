package dev.restmapper.client;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.internal.fabric8.ClosedTogether;
import dev.restmapper.internal.fabric8.DerivedClients;
import dev.restmapper.internal.kinds.MapperInternals;
import io.fabric8.kubernetes.client.impl.KubernetesClientImpl;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;

/**
 * Keeps one default mapper for each client, however often it is wrapped. The clients derived from
 * one share it too, unless they impersonate someone else, whose requests may be refused.
 */
final class DefaultMappers {
  /** The clients of one family share the future of their closing. A mapper in use stays alive. */
  @GuardedBy("DefaultMappers.class")
  private static final Map<CompletableFuture<?>, Map<List<?>, WeakReference<DynamicRestMapper>>>
      BY_FAMILY = new WeakHashMap<>();

  private DefaultMappers() {}

  static synchronized DynamicRestMapper of(KubernetesClientImpl client) {
    var byUser = BY_FAMILY.computeIfAbsent(client.getClosed(), closed -> new HashMap<>());
    List<?> user = DerivedClients.impersonation(client);
    WeakReference<DynamicRestMapper> known = byUser.get(user);
    DynamicRestMapper mapper = known == null ? null : known.get();
    if (mapper == null || MapperInternals.of(mapper).isClosed()) {
      mapper = DynamicRestMapper.create(client);
      ClosedTogether.add(client.getClosed(), mapper);
      byUser.values().removeIf(old -> old.refersTo(null));
      byUser.put(user, new WeakReference<>(mapper));
    }
    return mapper;
  }
}
