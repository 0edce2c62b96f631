package dev.restmapper.internal.mock;

import dev.restmapper.internal.mock.json.ApiError;
import dev.restmapper.internal.mock.rbac.User;
import dev.restmapper.internal.wire.ApiPath;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.RestMapping;
import java.util.List;
import java.util.Optional;

/**
 * The resource API of the mock server, and the only way into it. One request runs at a time, under
 * the store's lock, and all that follows from it has happened by the time that it is answered.
 */
public final class MockApi {
  private final Cluster cluster = new Cluster();
  private Checkpoint start = Checkpoint.of(cluster.store, cluster.catalog);

  /** Everything that is served, in a server's order. */
  public List<RestMapping> mappings() {
    synchronized (cluster.store) {
      return cluster.catalog.mappings();
    }
  }

  /** Serves a kind that has no CRD. */
  public void declare(RestMapping mapping) {
    change(() -> cluster.catalog.declare(mapping));
  }

  /** Creates a CRD as a request would. */
  public void createCrd(String json) {
    ApiPath crds =
        new ApiPath(false, "apiextensions.k8s.io", "v1", "customresourcedefinitions", "", "", "");
    handle(
        crds, new ApiRequest(User.ADMINISTRATOR, "POST", "fieldManager=mock", header -> "", json));
  }

  public void setGarbageCollection(boolean on) {
    change(
        () -> {
          cluster.deletions.setCollecting(on);
          cluster.collector.lookAtEverything();
        });
  }

  public void setReadyWorkloads(boolean on) {
    change(() -> cluster.workloads.setOn(on));
  }

  public void failNext(int times, String verb, GroupKind kind, int code) {
    change(() -> cluster.failures.add(times, verb, kind, code));
  }

  /** Makes the present objects and kinds the ones that a reset returns to. */
  public void keepOnReset() {
    change(() -> start = Checkpoint.of(cluster.store, cluster.catalog));
  }

  /** Returns to the objects of the start, finalizers or not, and to the default settings. */
  public void reset() {
    change(
        () -> {
          cluster.deletions.setCollecting(false);
          cluster.workloads.setOn(false);
          cluster.failures.clear();
          cluster.lateWrites.noteRemoved(start.restore(cluster.store, cluster.catalog));
        });
  }

  private void change(Runnable change) {
    synchronized (cluster.store) {
      change.run();
      cluster.settle();
    }
  }

  /**
   * Answers a request, unless nothing is served at its path.
   *
   * @throws ApiError if it is refused
   */
  public Optional<ApiReply> handle(ApiPath path, ApiRequest request) {
    synchronized (cluster.store) {
      try {
        return new Routing(cluster, path, request).answer();
      } finally {
        cluster.settle();
      }
    }
  }
}
