package dev.restmapper.josdk;

import dev.restmapper.DynamicRestMapper;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.List;

/**
 * A {@link KindServedCondition} that is met only if the operator may also list and watch the kind,
 * in every namespace that the dependent's informer covers. Someone who installs the CRD then does
 * not break an operator that has no rights on it.
 *
 * <p>It warns once, with the rule that is missing, and notices a grant within about 5 s. For that
 * it sends one access review every 5 s while a right is missing. Rights that are there are reviewed
 * once a minute. If the first review fails, a check throws; if a later one does, the answer stands.
 *
 * <p>Grant the rights in a namespace before you add it with {@code changeNamespaces}. The SDK moves
 * a running informer without asking any condition, and that call throws if the list is refused.
 *
 * @param <R> the dependent's resource type
 * @param <P> the primary's type
 */
public class KindUsableCondition<R extends HasMetadata, P extends HasMetadata>
    extends KindServedCondition<R, P> {
  /** Creates a condition that finds its mapper as {@link KindServedCondition} does. */
  public KindUsableCondition() {}

  /**
   * Creates a condition that uses this mapper.
   *
   * @param mapper the mapper; the caller closes it
   */
  public KindUsableCondition(DynamicRestMapper mapper) {
    super(mapper);
  }

  @Override
  List<String> neededVerbs() {
    return Rights.TO_WATCH;
  }
}
