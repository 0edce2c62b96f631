package dev.restmapper.client;

import dev.restmapper.client.ListRoutes.Route;
import dev.restmapper.internal.text.Text;
import dev.restmapper.mapping.NoKindMatchException;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntConsumer;

/**
 * One write of every item of a list. Each kind is resolved as early as it can be, so that a mistake
 * leaves as little behind as possible: before anything is written or, for the kinds that the list
 * itself defines, before anything but their CRDs.
 */
final class ListWrite {
  private final Manifest manifest;
  private final PerKind<Route> routes;
  private final PerKind<Route> beforeItsCrd;

  ListWrite(MappedClient client, Manifest manifest, boolean dryRun) {
    this.manifest = manifest;
    ListRoutes lookups = new ListRoutes(client, manifest);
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
        index -> results.set(index, verb.apply(routes.of(items.get(index)), items.get(index)));
    int crds =
        (int) order.stream().filter(i -> manifest.roleOf(i) == Manifest.Role.DEFINITION).count();
    order.subList(0, crds).forEach(write::accept);
    items.forEach(routes::of);
    order.subList(crds, order.size()).forEach(write::accept);
    return results;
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
