// All of middling lightness, so that they show on a light page and on a dark one.
const CONFIGURATION_COLORS = ["#3b82f6", "#f08c1a", "#14b8a6", "#e8558b", "#9d6ff0", "#84b31d", "#b07d55", "#38bdf8"];
/** Softer and in another order, so that a queue is not taken for a configuration. */
const QUEUE_COLORS = ["#8d7cc9", "#7fbf9b", "#e3c567", "#d98686", "#6aa5bd", "#c795c4", "#a3a85e", "#c49a78"];
const GOLDEN_ANGLE = 137.5;

export const NEUTRAL = "#8b93a1";

export function configurationColor(index: number): string {
  return CONFIGURATION_COLORS[index] ?? `hsl(${(index * GOLDEN_ANGLE) % 360} 70% 52%)`;
}

export function queueColor(index: number): string {
  return QUEUE_COLORS[index] ?? `hsl(${(index * GOLDEN_ANGLE) % 360} 35% 62%)`;
}
