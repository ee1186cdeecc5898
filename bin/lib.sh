# shellcheck shell=bash
# What the scripts in bin/ share: finding a JDK, building, and running a main class.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

die() {
  echo "$*" >&2
  exit 2
}

# Prints the major version of the JDK in $1, or nothing if there is no JDK.
jdk_version() {
  if [ -x "$1/bin/javac" ] && [ -f "$1/release" ]; then
    sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$1/release"
  fi
}

# Prints "VERSION HOME" for each JDK in the usual places, oldest first.
installed_jdks() {
  local home version
  for home in /usr/lib/jvm/* /usr/java/* /opt/java/* "$HOME"/.jdks/* \
    "$HOME"/.sdkman/candidates/java/* {,"$HOME"}/Library/Java/JavaVirtualMachines/*/Contents/Home \
    {/opt/homebrew,/usr/local}/opt/openjdk*/libexec/openjdk.jdk/Contents/Home; do
    version=$(jdk_version "$home")
    if [ -n "$version" ]; then echo "$version $home"; fi
  done | sort -n
}

# Sets JAVA_HOME, unless it is set, and java_version.
choose_jdk() {
  local cure="Install JDK 17 or later (Debian: apt install openjdk-17-jdk; macOS: brew install openjdk)"
  if [ -z "${JAVA_HOME:-}" ]; then
    JAVA_HOME=$(installed_jdks | awk '$1 >= 17' | tail -n 1 | cut -d ' ' -f 2-)
  fi
  if [ -z "$JAVA_HOME" ]; then
    command -v java >/dev/null || die "No Java was found. $cure."
    JAVA_HOME=$(java -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.home = //p')
  fi
  java_version=$(jdk_version "$JAVA_HOME")
  if [ "${java_version:-0}" -lt 17 ]; then
    die "'$JAVA_HOME' is not a JDK of version 17 or later. $cure, or point JAVA_HOME at one."
  fi
  export JAVA_HOME
}

# Call it after choose_jdk.
require_jdk_of_agent() {
  [ "$java_version" = 25 ] || die "The agent needs JDK 25, and '$JAVA_HOME' is JDK $java_version. Point JAVA_HOME at JDK 25."
}

# Builds module $1 and what it needs, if a source is newer than the last build. Programs run from
# jars, because a JVM that is out of descriptors cannot load a class from a folder.
build() {
  local stamp="$root/$1/target/quick/classpath" log
  if [ -f "$stamp" ] &&
    [ -z "$(find "$root/pom.xml" "$root"/*/pom.xml "$root"/*/src/main -newer "$stamp")" ]; then
    return
  fi
  command -v mvn >/dev/null ||
    die "Maven was not found. Install Maven 3.8 or later (Debian: apt install maven; macOS: brew install maven)."
  local profile=(-P '!benchmarks')
  if [ "$1" = benchmarks ]; then profile=(-P benchmarks); fi
  echo "Building $1..." >&2
  if ! log=$(cd "$root" && mvn -B -q -Dquick "${profile[@]}" -pl "$1" -am package -Dmaven.test.skip dependency:build-classpath \
    -Dmdep.outputFile=target/quick/classpath -DincludeScope=runtime 2>&1); then
    rm -f "$stamp"
    die "$log"
  fi
  touch "$stamp"
}

# Prints the class path of module $1, once it is built.
classpath() {
  local out="$root/$1/target/quick"
  echo "$out/*:$(cat "$out/classpath")"
}

# run_main MODULE CLASS ARGUMENT...: replaces this process. JAVA_OPTS adds flags for the JVM,
# and more_classes a folder for the class path.
run_main() {
  local module=$1 flags
  shift
  choose_jdk
  if [ "$module" = simulations ]; then require_jdk_of_agent; fi
  build "$module"
  read -r -a flags <<<"${JAVA_OPTS:-}"
  if [ "$module" = simulations ]; then
    flags+=("-javaagent:$(classpath "$module" | tr : '\n' | grep '/dueloop-agent-[^/]*\.jar$')"
      -XX:+UnlockExperimentalVMOptions -XX:hashCode=2)
  fi
  if [ "$java_version" -ge 21 ]; then
    flags+=(--add-opens java.base/java.lang=ALL-UNNAMED)
  fi
  flags+=(-cp "$(classpath "$module")${more_classes:+:$more_classes}")
  exec "$JAVA_HOME/bin/java" "${flags[@]}" "$@"
}
