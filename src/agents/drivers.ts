import type { Settings } from "../domain/settings.ts";
import type { Driver } from "./agent.ts";

const DRIVERS = {
  claude: () => import("./claude/index.ts"),
  command: () => import("./command.ts"),
  host: () => import("./host.ts"),
};

export const driverName = ({ agent }: Pick<Settings, "agent">): keyof typeof DRIVERS =>
  typeof agent === "string" ? agent : "command";

export const driverFor = async (settings: Settings): Promise<Driver> => (await DRIVERS[driverName(settings)]()).driver;
