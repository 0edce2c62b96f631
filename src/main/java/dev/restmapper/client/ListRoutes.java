package dev.restmapper.client;

import static com.google.common.base.Strings.isNullOrEmpty;

import dev.restmapper.internal.fabric8.ModelKinds;
import dev.restmapper.internal.kinds.MapperInternals;
import dev.restmapper.internal.kinds.Presence;
import dev.restmapper.internal.manifest.Manifest;
import dev.restmapper.internal.wire.Releases;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.NoKindMatchException;
import dev.restmapper.mapping.NoMatchException;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResource;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.NamespaceableResource;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides how the items of one kind in a list are reached. A write needs the kind in the very
 * version that the item is spelled in. A read or a delete needs only to find the object, which is
 * the same in every version and does not exist if its kind does not.
 */
final class ListRoutes {
  /** Reaches any item of one kind. */
  interface Route {
    NamespaceableResource<HasMetadata> to(HasMetadata item);
  }

  private static final Logger log = LoggerFactory.getLogger(ListRoutes.class);

  private final MappedClient client;
  private final Router router;
  private final MapperInternals mapper;
  private final Manifest manifest;

  ListRoutes(MappedClient client, Manifest manifest) {
    this.client = client;
    this.router = client.router();
    this.mapper = MapperInternals.of(client.mapper());
    this.manifest = manifest;
  }

  /** Asks the server, and throws if it does not serve the item's kind. */
  Route toWrite(HasMetadata item) {
    router.checkNotRefused(item);
    Optional<String> taken = whyTaken(item);
    if (taken.isPresent()) {
      throw new NoKindMatchException(taken.get(), null);
    }
    try {
      if (hasModelClass(item)
          && !isServedEverywhere(item)
          && mapper.prove(checkedKindOf(item)) instanceof Presence.Absent absent) {
        throw absent.reason();
      }
      return through(router.contextFor(item));
    } catch (NoMatchException miss) {
      throw manifest.explain(miss, item);
    }
  }

  private Optional<String> whyTaken(HasMetadata item) {
    return manifest
        .definitionOf(item)
        .map(defined -> mapper.current(defined.gvk().groupKind(), "", false))
        .filter(Presence.Served.class::isInstance)
        .flatMap(served -> manifest.whyTaken(item, served.orElseThrow()));
  }

  /** Asks the server and then the list's own CRDs, for a caller who may do anything. */
  Route toAnything(HasMetadata item) {
    try {
      return through(router.contextFor(item));
    } catch (NoMatchException miss) {
      return through(
          manifest.definitionOf(item).orElseThrow(() -> manifest.explain(miss, item)).toContext());
    }
  }

  /** Returns empty if the item's kind is proven absent in every version. */
  Optional<Route> toExisting(HasMetadata item) {
    if (hasModelClass(item) && isServedEverywhere(item)) {
      return Optional.of(through(null));
    }
    GroupVersionKind kind = checkedKindOf(item);
    Presence presence = mapper.prove(kind);
    if (presence instanceof Presence.Absent) {
      presence = mapper.prove(kind.groupKind(), "");
    }
    if (presence instanceof Presence.Absent absent) {
      Optional<Route> byClass = byClass(item).filter(route -> hasCustomClass(item));
      if (byClass.isEmpty()) {
        log.info(
            "Taking the objects of a kind that is not served as absent: {}",
            absent.reason().getMessage());
      }
      return byClass;
    }
    if (presence instanceof Presence.Unknown unknown) {
      return Optional.of(byClass(item).orElseThrow(unknown::reason));
    }
    Optional<String> taken = whyTaken(item);
    if (taken.isPresent()) {
      log.info("Taking the objects of a kind that is not served as absent: {}", taken.get());
      return Optional.empty();
    }
    RestMapping served = presence.orElseThrow();
    return Optional.of(
        served.gvk().equals(kind)
            ? through(router.contextFor(item))
            : each -> client.resource(standIn(each, served.gvk()), served.toContext()));
  }

  /** An object of another version with the same name, which is all that a read or delete sends. */
  private static HasMetadata standIn(HasMetadata item, GroupVersionKind served) {
    GenericKubernetesResource standIn = new GenericKubernetesResource();
    standIn.setApiVersion(served.apiVersion());
    standIn.setKind(served.kind());
    standIn.setMetadata(item.getMetadata());
    return standIn;
  }

  /** Follows a context or, if that is null, the item's class. */
  private Route through(@Nullable ResourceDefinitionContext context) {
    return item -> client.resource(item, context);
  }

  private Optional<Route> byClass(HasMetadata item) {
    return classOf(item)
        .map(
            type ->
                through(isGeneric(item) ? ResourceDefinitionContext.fromResourceType(type) : null));
  }

  private Optional<Class<? extends KubernetesResource>> classOf(HasMetadata item) {
    return Optional.ofNullable(
        isGeneric(item)
            ? client
                .getKubernetesSerialization()
                .getRegisteredKubernetesResource(item.getApiVersion(), item.getKind())
            : item.getClass());
  }

  private boolean hasCustomClass(HasMetadata item) {
    return classOf(item).filter(type -> !ModelKinds.isModelClass(type)).isPresent();
  }

  private static boolean hasModelClass(HasMetadata item) {
    return !isGeneric(item) && ModelKinds.isModelClass(item.getClass());
  }

  private static boolean isGeneric(HasMetadata item) {
    return item.getClass() == GenericKubernetesResource.class;
  }

  /** fabric8 also has classes for retired versions, for new kinds and for those of some CRDs. */
  private static boolean isServedEverywhere(HasMetadata item) {
    return Releases.allServe(checkedKindOf(item));
  }

  /** As in fabric8, a class stands in for the fields that its object leaves out. */
  private static GroupVersionKind checkedKindOf(HasMetadata item) {
    try {
      return isGeneric(item)
              || !(isNullOrEmpty(item.getApiVersion()) || isNullOrEmpty(item.getKind()))
          ? GroupVersionKind.of(item)
          : GroupVersionKind.of(item.getClass());
    } catch (IllegalArgumentException e) {
      throw new KubernetesClientException(e.getMessage(), e);
    }
  }
}
