package dev.restmapper.client;

import static com.google.common.base.Strings.isNullOrEmpty;
import static com.google.common.base.Strings.nullToEmpty;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.internal.concurrent.BoundedMap;
import dev.restmapper.internal.fabric8.BlockingRequests;
import dev.restmapper.internal.kinds.MapperInternals;
import dev.restmapper.internal.kinds.Presence;
import dev.restmapper.internal.watch.Selection;
import dev.restmapper.internal.wire.KindNames;
import dev.restmapper.internal.wire.NotFoundBodies;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;

/**
 * Follows owner references. Callers delete what has no owner, so "no owner" never comes from an
 * outdated mapping, or from a miss that was answered without a read.
 */
final class Owners {
  private record Owner(GroupKind kind, String uid) {}

  private final MapperInternals mapper;

  /** Owners whose kind was proven absent. Their other children need not wait for a read. */
  private final Set<Owner> gone =
      Collections.newSetFromMap(Collections.synchronizedMap(new BoundedMap<>(1024)));

  Owners(DynamicRestMapper mapper) {
    this.mapper = MapperInternals.of(mapper);
  }

  Optional<GenericKubernetesResource> get(
      KubernetesClient client, HasMetadata child, OwnerReference reference) {
    GroupVersionKind kind;
    try {
      kind =
          GroupVersionKind.of(
              nullToEmpty(reference.getApiVersion()), nullToEmpty(reference.getKind()));
      KindNames.check(kind);
    } catch (IllegalArgumentException malformed) {
      return Optional.empty();
    }
    if (!Selection.isName(nullToEmpty(reference.getName())) || isNullOrEmpty(reference.getUid())) {
      return Optional.empty();
    }
    String namespace =
        child.getMetadata() == null ? "" : nullToEmpty(child.getMetadata().getNamespace());
    return fetch(client, kind, namespace, reference);
  }

  /** A URL that is not served makes the client invalidate its group, so the next lookup reads. */
  private Optional<GenericKubernetesResource> fetch(
      KubernetesClient client, GroupVersionKind kind, String namespace, OwnerReference reference) {
    KubernetesSerialization serialization = client.getKubernetesSerialization();
    RestMapping notServed = null;
    while (true) {
      RestMapping mapping = mappingOf(kind, reference.getUid()).orElse(null);
      if (mapping == null) {
        return Optional.empty();
      }
      // A cluster-scoped child's owner is looked for at cluster scope, in case its scope has
      // changed.
      boolean inNamespace = mapping.isNamespaced() && Selection.isName(namespace);
      String action = "get an owner among " + mapping.gvr();
      if (mapping.equals(notServed)) {
        if (mapping.isNamespaced() && !inNamespace) {
          return Optional.empty();
        }
        throw new KubernetesClientException(
            "Cannot " + action + ": it is listed, but its URL gives a 404 that names no object");
      }
      String path =
          new Selection(mapping.gvr(), inNamespace ? namespace : null, "", "", false)
              .pathOf(reference.getName());
      BlockingRequests.Answer answer =
          new BlockingRequests(client).get(action, path, "", "application/json", Long.MAX_VALUE);
      if (answer.code() != 404) {
        return Optional.of(
                serialization.unmarshal(answer.successBody(), GenericKubernetesResource.class))
            .filter(owner -> reference.getUid().equals(owner.getMetadata().getUid()));
      }
      if (NotFoundBodies.meansNoSuchObject(answer.body(), serialization)) {
        return Optional.empty();
      }
      notServed = mapping;
    }
  }

  private Optional<RestMapping> mappingOf(GroupVersionKind kind, String uid) {
    Owner owner = new Owner(kind.groupKind(), uid);
    Presence presence = mapper.current(kind.groupKind(), "", false);
    if (!(presence instanceof Presence.Absent && gone.contains(owner))) {
      presence = mapper.prove(kind.groupKind(), "");
    }
    if (presence instanceof Presence.Absent) {
      gone.add(owner);
      return Optional.empty();
    }
    // A version that has been retired is no miss, so it causes no read.
    Presence exact = mapper.current(kind.groupKind(), kind.version(), false);
    return Optional.of((exact instanceof Presence.Served ? exact : presence).orElseThrow());
  }
}
