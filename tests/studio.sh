#!/usr/bin/env bash
# Drives the studio's window with synthetic pointer and key events.
# Requires a 1280x800 X display and both binaries on the PATH, which `.ci/studio` provides.
set -euo pipefail
samples_directory=$(realpath "$(dirname "$0")/../samples")
temp_directory=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf "$temp_directory"' EXIT
cd "$temp_directory"
# The session is stored here, and without a session bus or zenity the studio shows its own file browser.
export XDG_STATE_HOME=$temp_directory/state DBUS_SESSION_BUS_ADDRESS=disabled:
studio_path=$(command -v normalsmith-studio)

timeout_seconds=90

# Screen regions and widget coordinates, in pixels.
canvas_region=440x300+590+250
message_region=600x60+510+660
strength_slider=(220 81)
material_button=(212 577)
copy_button=(1220 756)
animation_section=(60 342)
animate_checkbox=(19 482)
compact_export_page=(288 470)
compact_export_button=(60 736)
status_bar=(600 786)

capture_region=$canvas_region

# Usage: wait_until DESCRIPTION COMMAND... Retries the command until it succeeds, and exits on timeout.
wait_until() {
  local description=$1 deadline=$((SECONDS + timeout_seconds))
  shift
  until "$@" 2>/dev/null; do
    ((SECONDS < deadline)) || { echo "FAILED: $description" >&2; exit 1; }
    sleep 0.3
  done
  echo "ok: $description"
}
hash_screen() { import -window root -crop $capture_region rgb:- | cksum; }
screen_equals() { [[ $(hash_screen) == "$1" ]]; }
screen_differs() { ! screen_equals "$1"; }
screen_differs_and_is_stable() { local hash; hash=$(hash_screen); [[ $hash != "$1" ]] && sleep 1 && screen_equals "$hash"; }
read_cpu_ticks() { awk '{ print $14 + $15 }' "/proc/$studio_pid/stat"; }
is_idle() { local ticks; ticks=$(read_cpu_ticks); sleep 1; (($(read_cpu_ticks) - ticks < 2)); }
# A slow render leaves the previous picture stable for a while, so a reference is taken only when the process is idle.
hash_idle_screen() { wait_until "the studio is idle" is_idle >/dev/null; hash_screen; }
has_title() { [[ $(xdotool getwindowname "$window_id") == "$1 - "* ]]; }
clipboard_contains() { [[ $(xclip -out -selection clipboard) == *"$1"* ]]; }
has_exited() { ! kill -0 "$studio_pid"; }
click_at() { xdotool mousemove "$@" sleep 0.5 click 1 sleep 0.5; }
# Usage: drag_pointer X Y X Y... Each event gets its own frame, however long a software GPU takes for one.
drag_pointer() {
  local button=(mousedown 1)
  while (($#)); do
    xdotool mousemove "$1" "$2" sleep 0.2 "${button[@]}"
    wait_until "the studio is idle" is_idle >/dev/null
    button=()
    shift 2
  done
  xdotool mouseup 1 mousemove "${status_bar[@]}"
}
# Usage: start_studio ARGUMENT... The empty PATH hides zenity.
start_studio() {
  PATH='' "$studio_path" "$@" &
  studio_pid=$!
  window_id=$(timeout $timeout_seconds xdotool search --sync --name 'normalsmith studio')
  xdotool windowfocus --sync "$window_id" mousemove "${status_bar[@]}"
}
# Usage: enter_path SHORTCUT PATH Opens the file browser, and types a path.
enter_path() {
  assert_screen_changes "$1 shows the file browser" xdotool key "$1"
  xdotool key ctrl+a type "$2"
  xdotool key Return
}
paint_stroke() { xdotool mousemove 700 330 mousedown 1 mousemove 800 480 mousemove 920 340 mouseup 1 mousemove "${status_bar[@]}"; }
# Usage: assert_screen_changes DESCRIPTION COMMAND... Runs the command once, and waits for a new, stable screen.
assert_screen_changes() {
  local description=$1 previous_hash
  shift
  previous_hash=$(hash_screen)
  "$@"
  wait_until "$description" screen_differs_and_is_stable "$previous_hash"
}

input_name="-my \$wall's.png"
cp "$samples_directory/wall.png" "./$input_name"
start_studio -- "$input_name"
wait_until "the path argument is opened" has_title "$input_name"

assert_screen_changes "key 4 shows the normal map" xdotool key 4
default_hash=$(hash_idle_screen)
assert_screen_changes "dragging the slider changes the strength" \
  drag_pointer 170 "${strength_slider[1]}" 200 "${strength_slider[1]}" "${strength_slider[@]}"
assert_screen_changes "Ctrl+Z changes the strength" xdotool key ctrl+z
wait_until "the drag was one undo step" screen_equals "$default_hash"
assert_screen_changes "Ctrl+Shift+Z restores the strength" xdotool key ctrl+shift+z
assert_screen_changes "key 2 shows the lit surface" xdotool mousemove "${status_bar[@]}" key 2
lit_hash=$(hash_idle_screen)
assert_screen_changes "the light follows the pointer" xdotool mousemove 1100 600
xdotool mousemove "${status_bar[@]}"
wait_until "the light resets when the pointer leaves" screen_equals "$lit_hash"
assert_screen_changes "key T tiles the view" xdotool key t
assert_screen_changes "scrolling zooms" xdotool mousemove 800 400 sleep 0.5 click --repeat 3 4 sleep 2 mousemove "${status_bar[@]}"
assert_screen_changes "dragging pans" drag_pointer 800 400 830 415 860 430
xdotool key t
wait_until "key T restores the fitted view" screen_equals "$lit_hash"

click_at "${animation_section[@]}"
wait_until "the section opens" is_idle
click_at "${animate_checkbox[@]}"
wait_until "the animation starts" screen_differs "$lit_hash"
wait_until "the animation advances" screen_differs "$(hash_screen)"
click_at "${animate_checkbox[@]}"
wait_until "the animation stops" screen_equals "$lit_hash"

click_at "${copy_button[@]}"
wait_until "the command is copied" clipboard_contains --strength
xdotool key ctrl+e
output_path="./${input_name%.png}_normal.png"
wait_until "Ctrl+E exports" test -f "$output_path"
mv "$output_path" exported.png
sh -c "$(xclip -out -selection clipboard)"
wait_until "the command writes the same bytes" cmp exported.png "$output_path"
echo "existing content" >"$output_path"
assert_screen_changes "overwriting requires confirmation" xdotool key ctrl+e
xdotool key Escape
wait_until "Escape cancels the export" screen_equals "$lit_hash"
wait_until "the existing file is unchanged" grep -q existing "$output_path"

xdotool key b sleep 0.5
assert_screen_changes "the brush paints" paint_stroke
wait_until "the title marks unsaved edits" has_title "$input_name*"
painted_hash=$(hash_idle_screen)
xdotool key ctrl+z
wait_until "Ctrl+Z undoes the stroke" screen_equals "$lit_hash"
xdotool key ctrl+shift+z
wait_until "Ctrl+Shift+Z redoes the stroke" screen_equals "$painted_hash"

assert_screen_changes "reloading with unsaved edits requires confirmation" cp "$samples_directory/hills.png" "./$input_name"
xdotool key Escape
wait_until "Escape keeps the edits" screen_equals "$painted_hash"

echo "not an image" >notes.png
enter_path ctrl+o notes.png
wait_until "an invalid file keeps the image" screen_equals "$painted_hash"
capture_region=$message_region
assert_screen_changes "Escape dismisses its error" xdotool key Escape
capture_region=$canvas_region

cp "$samples_directory/bricks.png" .
enter_path ctrl+o bricks.png
wait_until "the file browser opens a second image" has_title bricks.png
wait_until "the second image is shown" screen_differs_and_is_stable "$painted_hash"
click_at "${material_button[@]}"
xdotool key ctrl+e
wait_until "a photo exports as a packed material" test -f bricks_orm.png

assert_screen_changes "closing with unsaved edits requires confirmation" xdotool key ctrl+q
cp "$samples_directory/wall.png" "./$input_name"
xdotool key Return
wait_until "the process exits" has_exited
wait "$studio_pid"
wait_until "the edits were saved before exit" test -f "./${input_name%.png}_layer.png"

start_studio
wait_until "the session is restored" has_title "$input_name"
assert_screen_changes "key 3 shows the source" xdotool key 3
assert_screen_changes "Ctrl+PageDown switches the image" xdotool key ctrl+Next
enter_path ctrl+shift+s normalsmith.toml
wait_until "the project is saved" test -f normalsmith.toml
normalsmith build
wait_until "the project builds the exported bytes" cmp bricks_orm.png out/bricks_orm.png

rm bricks_orm.png
capture_region=390x800+0+0
assert_screen_changes "a narrow window has the compact layout" xdotool windowsize "$window_id" 390 800
assert_screen_changes "the export page opens" click_at "${compact_export_page[@]}"
click_at "${compact_export_button[@]}"
wait_until "the compact layout exports" test -f bricks_orm.png
