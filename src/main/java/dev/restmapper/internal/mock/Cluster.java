package dev.restmapper.internal.mock;

import dev.restmapper.internal.mock.rbac.Roles;

/** The state of the mock server, and what stands in for a cluster's controllers. */
final class Cluster {
  final Store store = new Store();
  final Catalog catalog = new Catalog(store);
  final Pages pages = new Pages(store);
  final Deletions deletions = new Deletions(store);
  final GarbageCollector collector = new GarbageCollector(store, catalog, deletions);
  final CrdStatus crds = new CrdStatus(store);
  final Workloads workloads = new Workloads(store);
  final LateWrites lateWrites = new LateWrites();
  final PlannedFailures failures = new PlannedFailures();
  final Roles roles =
      new Roles((resource, namespace) -> store.in(resource, namespace).map(StoredObject::json));

  Cluster() {
    store.put(Namespaces.defaultOne());
  }

  /** Lets the controllers catch up with the changes. */
  void settle() {
    collector.run();
    crds.run();
    workloads.run();
  }
}
