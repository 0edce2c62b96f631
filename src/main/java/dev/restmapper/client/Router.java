package dev.restmapper.client;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.internal.fabric8.ModelKinds;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupVersionKind;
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
  /** Whether a lookup waits for a kind whose CRD this client has just written. */
  enum Patience {
    AWAIT_WRITTEN,
    NONE
  }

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

  private final DynamicRestMapper mapper;
  private final WrittenKinds written;
  private final KubernetesSerialization serialization;
  private final Set<String> warnedClasses = ConcurrentHashMap.newKeySet();

  Router(DynamicRestMapper mapper, WrittenKinds written, KubernetesSerialization serialization) {
    this.mapper = mapper;
    this.written = written;
    this.serialization = serialization;
  }

  DynamicRestMapper mapper() {
    return mapper;
  }

  /** Returns null where the item's class is to be followed. */
  @Nullable ResourceDefinitionContext contextFor(HasMetadata item, Patience patience) {
    return item.getClass() == GenericKubernetesResource.class
        ? generic(item.getApiVersion(), item.getKind(), patience)
        : correction(item.getClass(), patience);
  }

  ResourceDefinitionContext generic(
      @Nullable String apiVersion, @Nullable String kind, Patience patience) {
    if (apiVersion == null || kind == null) {
      throw new KubernetesClientException(
          "Cannot address an object without its apiVersion and kind");
    }
    try {
      if (!written.isEmpty()) {
        awaitWritten(GroupVersionKind.of(apiVersion, kind), patience);
      }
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
  @Nullable ResourceDefinitionContext correction(
      Class<? extends HasMetadata> type, Patience patience) {
    if (ModelKinds.isModelClass(type)) {
      // fabric8 also has classes for kinds that CRDs define, such as those of the Gateway API.
      if (!written.isEmpty()) {
        DECLARED_KINDS.get(type).ifPresent(gvk -> awaitWritten(gvk, patience));
      }
      return null;
    }
    RestMapping served;
    try {
      served = DECLARED_KINDS.get(type).flatMap(gvk -> find(gvk, patience)).orElse(null);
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

  void awaitWritten(GroupVersionKind gvk, Patience patience) {
    if (patience == Patience.AWAIT_WRITTEN) {
      written.await(gvk);
    }
  }

  private Optional<RestMapping> find(GroupVersionKind gvk, Patience patience) {
    awaitWritten(gvk, patience);
    return mapper.find(gvk);
  }

  boolean supports(String apiVersion, String kind) {
    try {
      return find(GroupVersionKind.of(apiVersion, kind), Patience.AWAIT_WRITTEN).isPresent();
    } catch (IllegalArgumentException | NoMatchException malformedOrRefused) {
      return false;
    }
  }
}
