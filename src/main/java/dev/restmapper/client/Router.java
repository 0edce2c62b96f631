package dev.restmapper.client;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.internal.fabric8.ModelKinds;
import dev.restmapper.internal.kinds.MapperInternals;
import dev.restmapper.internal.manifest.Manifest;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.NoKindMatchException;
import dev.restmapper.mapping.NoMatchException;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResource;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides, for a client and all derived from it, how a kind or a class is addressed. */
final class Router {
  private static final Logger log = LoggerFactory.getLogger(Router.class);

  /** The kind that a class declares; empty if it is not annotated. */
  private static final ClassValue<Optional<GroupVersionKind>> DECLARED_KINDS =
      new ClassValue<>() {
        @Override
        protected Optional<GroupVersionKind> computeValue(Class<?> type) {
          try {
            return Optional.of(
                GroupVersionKind.of(
                    GroupVersionKind.of(type).apiVersion(), HasMetadata.getKind(type)));
          } catch (IllegalArgumentException unannotated) {
            return Optional.empty();
          }
        }
      };

  private static final ClassValue<ResourceDefinitionContext> DECLARED_CONTEXTS =
      new ClassValue<>() {
        @Override
        protected ResourceDefinitionContext computeValue(Class<?> type) {
          return ResourceDefinitionContext.fromResourceType(type.asSubclass(HasMetadata.class));
        }
      };

  private final DynamicRestMapper mapper;
  private final MapperInternals internals;
  private final KubernetesSerialization serialization;
  private final Set<String> warnedClasses = ConcurrentHashMap.newKeySet();

  Router(DynamicRestMapper mapper, KubernetesSerialization serialization) {
    this.mapper = mapper;
    internals = MapperInternals.of(mapper);
    this.serialization = serialization;
  }

  DynamicRestMapper mapper() {
    return mapper;
  }

  MapperInternals internals() {
    return internals;
  }

  static ResourceDefinitionContext declaredBy(Class<? extends HasMetadata> type) {
    return DECLARED_CONTEXTS.get(type);
  }

  /** Returns null where the item's class is to be followed. */
  @Nullable ResourceDefinitionContext contextFor(HasMetadata item) {
    return item.getClass() == GenericKubernetesResource.class
        ? generic(item.getApiVersion(), item.getKind())
        : correction(item.getClass());
  }

  ResourceDefinitionContext generic(@Nullable String apiVersion, @Nullable String kind) {
    if (apiVersion == null || kind == null) {
      throw new KubernetesClientException(
          "Cannot address an object without its apiVersion and kind");
    }
    try {
      return listedOrRegistered(apiVersion, kind);
    } catch (IllegalArgumentException e) {
      throw new KubernetesClientException(e.getMessage(), e);
    }
  }

  private ResourceDefinitionContext listedOrRegistered(String apiVersion, String kind) {
    try {
      return mapper.mappingFor(apiVersion, kind).toContext();
    } catch (NoMatchException | DiscoveryUnavailableException e) {
      // The stock client addresses a registered kind by its class, with no discovery at all.
      Class<? extends KubernetesResource> type =
          serialization.getRegisteredKubernetesResource(apiVersion, kind);
      if (type == null || (ModelKinds.isModelClass(type) && e instanceof NoMatchException)) {
        throw e;
      }
      return ResourceDefinitionContext.fromResourceType(type);
    }
  }

  /** How the server addresses a custom class, if that is known and the class says otherwise. */
  @Nullable ResourceDefinitionContext correction(Class<? extends HasMetadata> type) {
    if (ModelKinds.isModelClass(type)) {
      return null;
    }
    RestMapping served;
    try {
      served = DECLARED_KINDS.get(type).flatMap(mapper::find).orElse(null);
    } catch (DiscoveryUnavailableException e) {
      return null;
    }
    if (served == null) {
      return null;
    }
    String plural = HasMetadata.getPlural(type);
    boolean namespaced = Namespaced.class.isAssignableFrom(type);
    if (plural.equals(served.gvr().resource()) && namespaced == served.isNamespaced()) {
      return null;
    }
    if (warnedClasses.add(type.getName())) {
      log.warn(
          "{} declares {} ({}), but the server has {}; using the server's",
          type.getName(),
          plural,
          namespaced ? "namespaced" : "cluster-scoped",
          served);
    }
    return served.toContext();
  }

  /** Waits for a kind's CRD, if this client has just written it. */
  void awaitWritten(@Nullable String apiVersion, @Nullable String kind) {
    if (internals.hasWrites()) {
      var unused = internals.awaitWritten(Manifest.kindOf(apiVersion, kind));
    }
  }

  /**
   * Does the same, and throws if the server has refused that CRD. The item would otherwise go into
   * another CRD that has its kind.
   */
  void checkNotRefused(HasMetadata item) {
    if (item.getClass() != GenericKubernetesResource.class) {
      checkNotRefused(item.getClass());
    } else if (internals.hasWrites()) {
      checkNotRefused(Manifest.kindOf(item));
    }
  }

  /** This goes for fabric8's own classes too, as some are for CRDs such as the Gateway API's. */
  void checkNotRefused(Class<?> type) {
    if (internals.hasWrites()) {
      DECLARED_KINDS.get(type).ifPresent(this::checkNotRefused);
    }
  }

  private void checkNotRefused(GroupVersionKind gvk) {
    Optional<String> refusal = internals.awaitWritten(gvk);
    if (refusal.isPresent()) {
      throw new NoKindMatchException(refusal.get(), null);
    }
  }

  boolean supports(String apiVersion, String kind) {
    awaitWritten(apiVersion, kind);
    try {
      return mapper.find(GroupVersionKind.of(apiVersion, kind)).isPresent();
    } catch (IllegalArgumentException malformed) {
      return false;
    }
  }
}
