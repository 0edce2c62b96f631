package dev.restmapper.josdk;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.restmapper.internal.kinds.Presence;
import dev.restmapper.internal.kinds.RemovalCheck;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.api.reconciler.dependent.DependentResource;
import io.javaoperatorsdk.operator.processing.event.EventSourceRetriever;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.AbstractEventSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The state of a condition for one dependent. It is an event source so that it can ask for
 * reconciles, and so that the SDK keeps one for each name and stops it with the controller.
 *
 * <p>A reconcile and the background both take the same two steps. First they wait, with no lock,
 * until the kind and the rights are known. Then, under a lock, they take the latest answer and
 * bring the dependent's informer into line, so that an older answer never follows a newer one.
 */
final class KindEventSource<P extends HasMetadata> extends AbstractEventSource<RestMapping, P> {
  private static final Logger log = LoggerFactory.getLogger(KindUsableCondition.class);

  private final FollowedKind kind;
  private final Rights rights;
  private final Primaries<P, Answer> primaries;

  /** The lock. It is never taken by {@link #stop}, which the SDK calls under a lock of its own. */
  private final DependentInformers<P> informers;

  @GuardedBy("informers")
  private boolean warned;

  @GuardedBy("informers")
  private final RemovalCheck removal;

  KindEventSource(String name, FollowedKind kind, Rights rights, EventSourceRetriever<P> sources) {
    super(RestMapping.class, name);
    this.kind = kind;
    this.rights = rights;
    primaries =
        new Primaries<>(sources.eventSourceContextForDynamicRegistration(), this::getEventHandler);
    informers = new DependentInformers<>(sources);
    removal = new RemovalCheck(kind::isDeletionConfirmed, System::nanoTime);
  }

  boolean isMet(DependentResource<?, P> dependent, P primary) {
    try {
      return follow(
              answer -> {
                informers.prepare(dependent, answer);
                primaries.told(ResourceID.fromResource(primary), Optional.of(answer));
              })
          .usable();
    } catch (RuntimeException e) {
      primaries.told(ResourceID.fromResource(primary), Optional.empty());
      throw e;
    }
  }

  /** The informer is dropped here too, as there may be no primary left to do it. */
  private void catchUp() {
    primaries.reconcileUnlessTold(follow(informers::followAll));
  }

  private Answer follow(Consumer<Answer> underLock) {
    while (true) {
      Presence found = kind.find();
      found.mappingOrProvenAbsent().ifPresentOrElse(rights::missing, rights::forget);
      synchronized (informers) {
        Optional<Answer> latest = latestLocked(found);
        if (latest.isPresent()) {
          underLock.accept(latest.get());
          return latest.get();
        }
      }
    }
  }

  /** Empty if the kind has changed since it was found, and the rights on it were asked about. */
  @GuardedBy("informers")
  private Optional<Answer> latestLocked(Presence found) {
    if (kind.current() instanceof Presence.Served served) {
      removal.served(served.mapping());
      Optional<List<Rights.Right>> missing = rights.missingIfKnown(served.mapping());
      if (missing.isPresent()) {
        logLocked(missing.get());
      }
      return missing.map(refused -> new Answer(Optional.of(served.mapping()), refused.isEmpty()));
    }
    if (found instanceof Presence.Absent) {
      removal.absent(informers.held());
      warned = false;
      return Optional.of(Answer.ABSENT);
    }
    return Optional.empty();
  }

  @GuardedBy("informers")
  private void logLocked(List<Rights.Right> missing) {
    if (!warned && !missing.isEmpty()) {
      log.warn(
          "{} is installed, but this operator leaves it alone until it is granted {}."
              + " A dependent that writes needs its verbs for that too",
          kind.gvk(),
          Rights.ruleFor(missing));
    } else if (warned && missing.isEmpty()) {
      log.info("This operator may now list and watch {}", kind.gvk());
    }
    warned = !missing.isEmpty();
  }

  @Override
  public void start() {
    super.start();
    kind.start(rights::tick, this::catchUp);
  }

  @Override
  public void stop() {
    super.stop();
    kind.stop();
    // An operator that starts again does so in the namespaces that it was configured with.
    informers.retireAll();
  }

  @Override
  public Set<RestMapping> getSecondaryResources(P primary) {
    return Set.of();
  }
}
