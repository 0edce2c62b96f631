package dev.restmapper.internal.watch;

import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.base.Suppliers;
import dev.restmapper.internal.concurrent.Backoff;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.fabric8.DerivedClients;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceList;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a metadata-only informer on CRDs alive, and turns its events into hints. */
public final class CrdWatch {
  public enum State {
    OFF,
    STARTING,
    ACTIVE,
    FORBIDDEN,
    RETRYING
  }

  /** Hears what the watch sees, on threads that it must not block. */
  public interface Listener {
    void written(String group, String plural);

    void deleted(String group, String plural);

    /** The watch has been opened again, so any event may have been missed. */
    void resumed();

    /** The watch has become active, or has stopped being so. */
    void connected(boolean active);
  }

  private static final Logger log = LoggerFactory.getLogger(CrdWatch.class);
  private static final String LIST_ACCEPT =
      "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";
  private static final String WATCH_ACCEPT =
      "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1";
  private static final long PAGE_SIZE = 500;

  /** A server that is starting refuses everyone for a moment, so one 403 then proves nothing. */
  private static final int REFUSALS_AFTER_OUTAGE = 3;

  private static final ResourceDefinitionContext CRDS =
      new ResourceDefinitionContext.Builder()
          .withGroup("apiextensions.k8s.io")
          .withVersion("v1")
          .withKind("CustomResourceDefinition")
          .withPlural("customresourcedefinitions")
          .build();

  private final KubernetesClient userClient;
  private final Supplier<KubernetesClient> client;
  private final Scheduler scheduler;
  private final Listener listener;
  private final Backoff backoff;
  private volatile State state = State.STARTING;

  /** False during an informer's first list, which the hint that follows it covers. */
  private volatile boolean listed;

  /**
   * Whether the next list is to be of whole objects. A list of metadata with nothing in it has
   * {@code "items": null}, on which fabric8's informer fails.
   */
  private final AtomicBoolean plainList = new AtomicBoolean();

  // Guarded by this.
  private @Nullable InformerGuard guard;
  private int refusals;
  private @Nullable State warnedOf;

  public CrdWatch(KubernetesClient userClient, Scheduler scheduler, Listener listener) {
    this.userClient = userClient;
    this.scheduler = scheduler;
    this.listener = listener;
    backoff = new Backoff(scheduler, Duration.ofMillis(500), Duration.ofSeconds(8));
    client =
        Suppliers.memoize(
            () -> DerivedClients.forInformers(userClient, scheduler, new MetadataOnly()));
  }

  public State state() {
    return state;
  }

  public void start() {
    scheduler.execute(this::connect);
  }

  public synchronized void stop() {
    state = State.OFF;
    if (guard != null) {
      guard.stop();
    }
  }

  private void connect() {
    String verb = "list";
    try {
      var crds = client.get().genericKubernetesResources(CRDS);
      GenericKubernetesResourceList first = Probes.list(crds, 1);
      verb = "watch";
      Probes.watch(crds, first);
      plainList.set(first.getItems() == null || first.getItems().isEmpty());
      InformerGuard next =
          new InformerGuard(
              crds.withLimit(PAGE_SIZE)
                  .runnableInformer(0)
                  .itemStore(new CrdVersionStore(this::changed)),
              scheduler,
              new Reports());
      if (adopt(next)) {
        next.start();
      }
    } catch (RuntimeException e) {
      failed(verb, e);
    }
  }

  private synchronized boolean adopt(InformerGuard next) {
    guard = next;
    return state != State.OFF;
  }

  /** A CRD's name is {@code plural.group}. */
  private void changed(String name, boolean deleted) {
    int dot = name.indexOf('.');
    if (listed && dot > 0) {
      BiConsumer<String, String> report = deleted ? listener::deleted : listener::written;
      report.accept(name.substring(dot + 1), name.substring(0, dot));
    }
  }

  private void setStateLocked(State next) {
    if ((state == State.ACTIVE) != (next == State.ACTIVE)) {
      listener.connected(next == State.ACTIVE);
    }
    state = next;
  }

  private synchronized void moveTo(State next) {
    if (state == State.OFF) {
      return;
    }
    setStateLocked(next);
    if (next == State.ACTIVE) {
      refusals = 0;
      if (warnedOf != null) {
        log.info("The CRD watch is active");
        warnedOf = null;
      }
    }
  }

  private synchronized void failed(String verb, Throwable error) {
    listed = false;
    if (state == State.OFF || userClient.getHttpClient().isClosed()) {
      return;
    }
    refusals = Probes.statusOf(error) == 403 ? refusals + 1 : 0;
    boolean forbidden = refusals >= (state == State.RETRYING ? REFUSALS_AFTER_OUTAGE : 1);
    setStateLocked(forbidden ? State.FORBIDDEN : State.RETRYING);
    if (forbidden && warnedOf != State.FORBIDDEN) {
      warnedOf = state;
      log.warn(
          "The CRD watch may not {} CRDs, so changes are seen only by the poll. It starts by itself once a ClusterRole grants "
              + "apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [list, watch]",
          verb);
    } else if (warnedOf == null) {
      warnedOf = state;
      log.warn("The CRD watch is down and will retry: {}", Probes.describe(error));
    }
    scheduler.schedule(backoff.nextNanos(), this::start);
  }

  private final class Reports implements InformerGuard.Owner {
    private final long began = scheduler.read();

    @Override
    public void watching() {
      listed = true;
      listener.resumed();
      moveTo(State.ACTIVE);
    }

    @Override
    public void reconnecting() {
      moveTo(State.RETRYING);
    }

    @Override
    public void lost(Throwable cause) {
      synchronized (CrdWatch.this) {
        if (InformerGuard.wasHealthy(began, scheduler)) {
          backoff.reset();
        }
        failed("watch", cause);
      }
    }
  }

  /** The two Accept values cannot be swapped or combined. */
  private final class MetadataOnly implements Interceptor {
    @Override
    public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
      boolean watch = nullToEmpty(request.uri().getRawQuery()).contains("watch=true");
      builder.setHeader(
          "Accept",
          watch ? WATCH_ACCEPT : plainList.getAndSet(false) ? "application/json" : LIST_ACCEPT);
      if (watch && listed) {
        // fabric8 can reconnect between two of the guard's checks.
        listener.resumed();
      }
    }
  }
}
