import { AuditScreen } from "./audit.js";
import { CampaignsScreen } from "./campaigns.js";
import { ListsScreen } from "./lists.js";
import { LogScreen } from "./log.js";
import { OverviewScreen } from "./overview.js";
import { PacketsScreen, RainsScreen } from "./packets.js";
import { SettingsScreen } from "./settings.js";
import { StatementsScreen } from "./statements.js";
import { texts } from "./texts.js";
import { UsersScreen } from "./users.js";

const t = texts({
  run: ["运营", "Run"],
  books: ["账务", "Books"],
  system: ["系统", "System"],
  overview: ["实时概览", "Overview"],
  packets: ["红包", "Packets"],
  rains: ["红包雨", "Rains"],
  campaigns: ["活动", "Campaigns"],
  users: ["用户", "Users"],
  statements: ["对账单", "Statements"],
  audit: ["账目核对", "Audit"],
  settings: ["设置", "Settings"],
  lists: ["名单", "Lists"],
  log: ["操作日志", "Action log"],
});

/** The navigation. A screen is at #/section or #/section/id, and gets ScreenProps. */
export const menu = [
  {
    label: t.run,
    entries: [
      { section: "", label: t.overview, icon: "overview", screen: OverviewScreen },
      { section: "packets", label: t.packets, icon: "packet", screen: PacketsScreen },
      { section: "rains", label: t.rains, icon: "rain", screen: RainsScreen },
      { section: "campaigns", label: t.campaigns, icon: "campaign", screen: CampaignsScreen },
    ],
  },
  {
    label: t.books,
    entries: [
      { section: "users", label: t.users, icon: "user", screen: UsersScreen },
      { section: "statements", label: t.statements, icon: "statement", screen: StatementsScreen },
      { section: "audit", label: t.audit, icon: "audit", screen: AuditScreen },
    ],
  },
  {
    label: t.system,
    entries: [
      { section: "settings", label: t.settings, icon: "settings", screen: SettingsScreen },
      { section: "lists", label: t.lists, icon: "list", screen: ListsScreen },
      { section: "log", label: t.log, icon: "log", screen: LogScreen },
    ],
  },
];
