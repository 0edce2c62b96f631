package dev.restmapper.internal.mock.validation;

import java.util.regex.Pattern;

/** The forms that names can have. */
public enum NameRule {
  SUBDOMAIN(
      "(?=.{1,253}$)" + Parts.SUBDOMAIN,
      "must be a lowercase RFC 1123 subdomain: at most 253 lower case letters, digits, '-' or '.',"
          + " with a letter or a digit at both ends"),
  CRON_JOB(
      "(?=.{1,52}$)" + Parts.SUBDOMAIN,
      "must be a lowercase RFC 1123 subdomain of at most 52 characters"),
  DNS_LABEL(
      "(?=.{1,63}$)" + Parts.LABEL,
      "must be a lowercase RFC 1123 label: at most 63 lower case letters, digits or '-', with a"
          + " letter or a digit at both ends"),
  DNS_1035_LABEL(
      "(?=[a-z].{0,62}$)" + Parts.LABEL,
      "must be a DNS-1035 label: at most 63 lower case letters, digits or '-', with a letter first"
          + " and a letter or a digit last"),
  PATH_SEGMENT("(?!\\.\\.?$)[^/%]+", "may not be '.' or '..', and may not contain '/' or '%'"),
  QUALIFIED(
      "((?=[^/]{1,253}/)" + Parts.SUBDOMAIN + "/)?" + Parts.NAME,
      "must be an optional DNS subdomain and '/', and then at most 63 letters, digits, '-', '_' or"
          + " '.', with a letter or a digit at both ends"),
  LABEL_VALUE(
      "(" + Parts.NAME + ")?",
      "a valid label must be empty, or at most 63 letters, digits, '-', '_' or '.', with a letter"
          + " or a digit at both ends");

  private static final class Parts {
    static final String LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
    static final String SUBDOMAIN = LABEL + "(\\." + LABEL + ")*";
    static final String NAME = "[A-Za-z0-9]([-\\w.]{0,61}[A-Za-z0-9])?";
  }

  private final Pattern pattern;
  private final String explanation;

  NameRule(String pattern, String explanation) {
    this.pattern = Pattern.compile(pattern);
    this.explanation = explanation;
  }

  public boolean allows(String name) {
    return pattern.matcher(name).matches();
  }

  void check(String field, String name, Causes causes) {
    if (!allows(name)) {
      causes.invalid(field, name, explanation);
    }
  }
}
