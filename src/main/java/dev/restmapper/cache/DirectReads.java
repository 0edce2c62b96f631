package dev.restmapper.cache;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.restmapper.internal.fabric8.BlockingRequests;
import dev.restmapper.internal.watch.PageReader;
import dev.restmapper.internal.watch.Selection;
import dev.restmapper.internal.watch.ServerObject;
import dev.restmapper.internal.wire.NotFoundBodies;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Asks the server itself, and does not take an outdated mapping for a missing object. */
final class DirectReads {
  private static final Pattern SPECIAL_IN_SELECTOR = Pattern.compile("[\\\\,=]");

  /** The server does not serve the URL, which says nothing about any object. */
  private static final class NotServed extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private final CacheContext context;
  private final KindLookup lookup;
  private final BlockingRequests requests;
  private final KubernetesSerialization serialization;

  DirectReads(KubernetesClient client, CacheContext context, KindLookup lookup) {
    this.context = context;
    this.lookup = lookup;
    requests = new BlockingRequests(client);
    serialization = client.getKubernetesSerialization();
  }

  Optional<GenericKubernetesResource> get(GroupKind kind, @Nullable String namespace, String name) {
    checkArgument(
        Selection.isName(name),
        "A name may not be empty, \".\" or \"..\", and may not have a / or a %s in it",
        "%");
    return withFreshMapping(
        kind,
        () -> lookup.forOne(kind, namespace),
        mapping -> {
          String path = context.spec(kind).selection(mapping, namespace).pathOf(name);
          BlockingRequests.Answer answer =
              requests.get("get " + mapping.gvr(), path, "", "application/json", Long.MAX_VALUE);
          checkServed(answer);
          return answer.code() == 404
              ? Optional.empty()
              : Optional.of(
                  serialization.unmarshal(answer.successBody(), GenericKubernetesResource.class));
        });
  }

  OptionalLong count(GroupKind kind) {
    return withFreshMapping(kind, () -> lookup.forMany(kind, null), this::count);
  }

  private OptionalLong count(RestMapping mapping) {
    Collection<@Nullable String> scopes =
        mapping.isNamespaced() && context.confined()
            ? new ArrayList<>(context.namespaces())
            : Collections.singleton(null);
    KindSpec spec = context.spec(mapping.gvk().groupKind());
    long total = 0;
    for (String namespace : scopes) {
      PageReader.Page page =
          firstPage(spec.metadataSelection(mapping, namespace), object -> {}, Long.MAX_VALUE);
      if (!page.isLast() && page.remaining().isEmpty()) {
        return OptionalLong.empty();
      }
      total += page.items() + page.remaining().orElse(0);
    }
    return OptionalLong.of(total);
  }

  /** The state that the cache's copy of a written object is to reach, as of now. */
  AwaitedWrite presentState(RestMapping mapping, AwaitedWrite write, long deadline) {
    KindSpec spec = context.spec(mapping.gvk().groupKind());
    String byName =
        "metadata.name=" + SPECIAL_IN_SELECTOR.matcher(write.name()).replaceAll("\\\\$0");
    Selection one =
        new Selection(
            mapping.gvr(),
            write.namespace(),
            spec.labelSelector(),
            spec.fieldSelector().isEmpty() ? byName : spec.fieldSelector() + "," + byName,
            true);
    List<ServerObject> found = new ArrayList<>();
    try {
      firstPage(one, found::add, deadline - context.scheduler().nanoTime());
    } catch (NotServed e) {
      throw notServed(mapping);
    }
    String version =
        found.stream()
            .filter(object -> object.name().equals(write.name()))
            .map(ServerObject::resourceVersion)
            .findFirst()
            .orElse(null);
    return new AwaitedWrite(write.namespace(), write.name(), version);
  }

  private PageReader.Page firstPage(
      Selection selection, Consumer<ServerObject> objects, long timeoutNanos) {
    var request = selection.list(1, "");
    BlockingRequests.Answer answer =
        requests.get(
            "list " + selection, request.path(), request.query(), request.accept(), timeoutNanos);
    // A list is never about one object, and callers would read a 404 as "there are none".
    if (answer.code() == 404) {
      throw new NotServed();
    }
    PageReader reader = new PageReader(objects);
    reader.feed(answer.successBody().getBytes(UTF_8));
    return reader.finish();
  }

  private void checkServed(BlockingRequests.Answer answer) {
    if (answer.code() == 404 && NotFoundBodies.meansNotServed(answer.body(), serialization)) {
      throw new NotServed();
    }
  }

  /** Reads again for as long as a URL that is not served leads to another mapping. */
  private <T> T withFreshMapping(
      GroupKind kind, Supplier<RestMapping> findMapping, Function<RestMapping, T> read) {
    RestMapping mapping = findMapping.get();
    Optional<String> obstacle = context.spec(kind).whyUnreadable(mapping);
    if (obstacle.isPresent()) {
      throw new CacheUnavailableException(kind, CacheState.UNSUPPORTED, obstacle.get());
    }
    try {
      return read.apply(mapping);
    } catch (NotServed e) {
      context.internals().notServed(kind.group());
    }
    if (findMapping.get().equals(mapping)) {
      throw notServed(mapping);
    }
    return withFreshMapping(kind, findMapping, read);
  }

  private static CacheUnavailableException notServed(RestMapping mapping) {
    return new CacheUnavailableException(
        mapping.gvk().groupKind(),
        CacheState.STALLED,
        mapping.gvr() + " is listed, but not served");
  }
}
