package dev.restmapper.spring;

import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Matches if the starter is on. Spring's own condition takes "on" or "no" for neither value. */
final class Enabled implements Condition {
  @Override
  public boolean matches(ConditionContext context, AnnotatedTypeMetadata bean) {
    return Binder.get(context.getEnvironment())
        .bind("restmapper.enabled", Boolean.class)
        .orElse(true);
  }

  /** Matches if the starter is off. */
  static final class Not implements Condition {
    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata bean) {
      return !new Enabled().matches(context, bean);
    }
  }
}
