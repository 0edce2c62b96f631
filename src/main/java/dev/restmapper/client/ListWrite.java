package dev.restmapper.client;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.client.ListRoutes.Route;
import dev.restmapper.internal.manifest.Manifest;
import dev.restmapper.internal.text.Text;
import dev.restmapper.mapping.NoKindMatchException;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One write of every item of a list. Each kind is resolved as early as it can be, so that a mistake
 * leaves as little behind as possible: before anything is written or, for the kinds that the list
 * itself defines, before anything but their CRDs.
 */
final class ListWrite {
  private static final Logger log = LoggerFactory.getLogger(ListWrite.class);

  private final Manifest manifest;
  private final DynamicRestMapper mapper;
  private final ListProgress progress;
  private final PerKind<Route> routes;
  private final PerKind<Route> beforeItsCrd;

  ListWrite(MappedClient client, Manifest manifest, boolean dryRun) {
    this.manifest = manifest;
    mapper = client.mapper();
    progress = new ListProgress(manifest, "write", dryRun ? "checked" : "written");
    ListRoutes lookups = new ListRoutes(client.with(progress), manifest);
    routes = new PerKind<>(lookups::toWrite);
    beforeItsCrd =
        new PerKind<>(
            item -> {
              if (dryRun) {
                checkAlreadyServed(client, item);
              }
              return lookups.toAnything(item);
            });
  }

  /** Returns the server's replies, in the list's order. */
  List<HasMetadata> run(BiFunction<Route, HasMetadata, HasMetadata> verb) {
    List<HasMetadata> items = manifest.items();
    List<Integer> order = manifest.order(Comparator.naturalOrder());
    order.forEach(index -> check(items.get(index)));

    List<HasMetadata> results = new ArrayList<>(items);
    IntConsumer write =
        index -> results.set(index, progress.complete(index, () -> write(index, verb)));
    int crds =
        (int) order.stream().filter(i -> manifest.roleOf(i) == Manifest.Role.DEFINITION).count();
    order.subList(0, crds).forEach(write::accept);
    order.forEach(index -> progress.prepare(index, () -> routes.of(items.get(index))));
    order.subList(crds, order.size()).forEach(write::accept);
    return results;
  }

  private HasMetadata write(int index, BiFunction<Route, HasMetadata, HasMetadata> verb) {
    HasMetadata item = manifest.items().get(index);
    Route route = routes.of(item);
    if (Manifest.isTerminating(item)) {
      // The caller knows, and may be removing a finalizer.
      return verb.apply(route, item);
    }
    if (manifest.isCrd(index)) {
      return CrdWrite.run(route.to(item), () -> verb.apply(route, item), mapper);
    }
    HasMetadata reply = verb.apply(route, item);
    if (Manifest.isTerminating(reply)) {
      log.warn("Wrote {}, but the object is being deleted", manifest.describe(index));
    }
    return reply;
  }

  private void check(HasMetadata item) {
    if (manifest.definitionOf(item).isEmpty()) {
      routes.of(item);
    } else {
      // The kind need not be served yet, but an outage of discovery is better found out now.
      beforeItsCrd.of(item);
    }
  }

  private static void checkAlreadyServed(MappedClient client, HasMetadata item) {
    if (client.mapper().findProven(Manifest.kindOf(item)).isEmpty()) {
      throw new NoKindMatchException(
          "A dry run cannot check "
              + Text.oneLine(Manifest.kindOf(item).toString())
              + ": its CRD is in the same list, and a dry run does not install it. Apply the CRD first.",
          null);
    }
  }
}
