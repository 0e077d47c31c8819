package io.weft.common.text;

import java.util.regex.Pattern;

/** WebHDFS and the KMS take delegation tokens in a URL, which Hadoop's errors then quote whole. */
public final class UrlTokens {
  private static final Pattern PARAMETER =
      Pattern.compile("([?&](?:token|delegation)=)[\\w-]{20,}+");

  private UrlTokens() {}

  public static String hide(String text) {
    return PARAMETER.matcher(text).replaceAll("$1(redacted)");
  }
}
