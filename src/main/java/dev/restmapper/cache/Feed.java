package dev.restmapper.cache;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.restmapper.internal.concurrent.Backoff;
import dev.restmapper.internal.concurrent.Identity;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.watch.InformerGuard;
import dev.restmapper.internal.watch.Probes;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceList;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one informer going for a mapping, cluster-wide or in one namespace: it probes, starts the
 * informer, and after any failure probes again. All state is guarded by the kind's lock.
 */
final class Feed {
  private static final Logger log = LoggerFactory.getLogger(Feed.class);
  private static final long REFUSAL_NANOS = SECONDS.toNanos(60);

  /** A type can be listed and give 404 for ever. */
  private static final int MOST_INVALIDATIONS = 3;

  /** A limit also makes the list a consistent one, where fabric8 would accept any cached state. */
  private static final long PAGE_SIZE = 500;

  private final KindCache kind;
  private final Setting setting;
  private final RestMapping mapping;
  private final Backoff backoff;
  final @Nullable String namespace;

  private CacheState state = CacheState.SYNCING;
  private String reason = "the first list has not ended";
  private boolean unauthorized;
  private boolean watchWasRefused;
  private boolean warned;
  private boolean stopped;
  private long notFounds;
  private @Nullable Run run;
  private Scheduler.Timer retry = Scheduler.Timer.NONE;

  Feed(KindCache kind, Setting setting, RestMapping mapping, @Nullable String namespace) {
    this.kind = kind;
    this.setting = setting;
    this.mapping = mapping;
    this.namespace = namespace;
    backoff = setting.newBackoff();
  }

  CacheState state() {
    return state;
  }

  String reason() {
    return reason;
  }

  /** Whether a read has reason to wait for it. */
  boolean isPending() {
    return state == CacheState.SYNCING || (state == CacheState.STALLED && !unauthorized);
  }

  void start() {
    setting.probes().execute(this::probe);
  }

  void stop() {
    stopped = true;
    retry.cancel();
    endRun();
  }

  private void endRun() {
    Run ending = run;
    run = null;
    if (ending != null) {
      ending.view.detach();
      ending.guard.stop();
    }
  }

  private void probe() {
    boolean probeWatch;
    synchronized (kind) {
      if (stopped) {
        return;
      }
      probeWatch = watchWasRefused;
    }
    String verb = "list";
    try {
      var resource = setting.resource(mapping, namespace);
      GenericKubernetesResourceList first = Probes.list(resource, 1);
      if (probeWatch) {
        verb = "watch";
        Probes.watch(resource, first);
      }
      Run next = new Run(resource.withLimit(PAGE_SIZE).runnableInformer(0));
      if (adopt(next)) {
        next.guard.start();
      }
    } catch (RuntimeException e) {
      failed(verb, e);
    }
  }

  private boolean adopt(Run next) {
    synchronized (kind) {
      if (!stopped) {
        run = next;
        watchWasRefused = false;
        unauthorized = false;
        if (state == CacheState.DENIED) {
          moveTo(CacheState.SYNCING, "the first list has not ended");
        }
      }
      return !stopped;
    }
  }

  private void failed(String verb, Throwable error) {
    int status = Probes.statusOf(error);
    String what =
        verb
            + " "
            + mapping.gvr()
            + (namespace == null ? " cluster-wide" : " in namespace " + namespace);
    synchronized (kind) {
      if (stopped) {
        return;
      }
      endRun();
      if (status == 403) {
        watchWasRefused |= verb.equals("watch");
        backoff.reset();
        retry = setting.scheduler().schedule(REFUSAL_NANOS, () -> kind.refusalExpired(this));
        moveTo(CacheState.DENIED, "may not " + what + " (HTTP 403)");
        return;
      }
      if (status == 404 && ++notFounds <= MOST_INVALIDATIONS) {
        setting.mapper().invalidate(mapping.gvk().group());
      }
      retry = setting.scheduler().schedule(backoff.nextNanos(), this::start);
      // No answer is not a grant either, so an earlier refusal stands.
      if (state != CacheState.DENIED) {
        unauthorized = status == 401;
        String why =
            "cannot "
                + what
                + ": "
                + (unauthorized
                    ? "the server rejects the credentials (HTTP 401)"
                    : Probes.describe(error));
        // A watch often ends because its CRD is going; the probe that follows tells.
        if (!warned && status != 404 && !verb.equals("watch")) {
          warned = true;
          log.warn("The cache {}; it will retry", why);
        }
        moveTo(CacheState.STALLED, why);
      }
    }
  }

  private void moveTo(CacheState next, String why) {
    state = next;
    reason = why;
    kind.feedChanged();
  }

  /** One informer's life. */
  private final class Run implements InformerGuard.Owner {
    final StoreView view =
        new StoreView(kind.store, namespace, this::freeze, this::transformFailed);
    final InformerGuard guard;
    final long began = setting.scheduler().read();

    Run(SharedIndexInformer<GenericKubernetesResource> informer) {
      guard = new InformerGuard(informer.itemStore(view), setting.scheduler(), this);
    }

    private Stored freeze(GenericKubernetesResource object) {
      // The items of a list of built-in objects come without these.
      object.setApiVersion(mapping.gvk().apiVersion());
      object.setKind(mapping.gvk().kind());
      return new Stored(object, setting.transform(), setting.client().getKubernetesSerialization());
    }

    private void ifCurrent(Runnable action) {
      synchronized (kind) {
        if (Identity.same(run, this)) {
          action.run();
        }
      }
    }

    private void transformFailed(Throwable error) {
      ifCurrent(() -> failed("transform", new KubernetesClientException(error.toString())));
    }

    @Override
    public void watching() {
      ifCurrent(
          () -> {
            notFounds = 0;
            if (warned) {
              warned = false;
              log.info("The cache is watching {} again", mapping.gvr());
            }
            moveTo(CacheState.SYNCED, "");
          });
    }

    @Override
    public void reconnecting() {
      ifCurrent(
          () -> moveTo(CacheState.STALLED, "the watch of " + mapping.gvr() + " is reconnecting"));
    }

    @Override
    public void lost(Throwable cause) {
      ifCurrent(
          () -> {
            if (InformerGuard.wasHealthy(began, setting.scheduler())) {
              backoff.reset();
            }
            failed("watch", cause);
          });
    }
  }
}
