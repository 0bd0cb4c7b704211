package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"hongbao/internal/app"
)

// parse reads the command line, the HONGBAO_ variables and the files that they name.
func parse(ctx context.Context, args []string) (*kong.Context, error) {
	parser := kong.Must(&commands{}, kong.Name("hongbao"), kong.DefaultEnvars("HONGBAO"),
		kong.Description("A red packet service. "+
			"A secret or URL can also come from a file, named by its variable with _FILE added."),
		kong.Resolvers(kong.ResolverFunc(secretFromFile)), kong.BindTo(ctx, (*context.Context)(nil)))
	command, err := parser.Parse(args)
	if err != nil {
		return nil, err
	}
	return command, refuseEmptyStores(command)
}

// refuseEmptyStores catches a variable that a script or template failed to fill.
// Taken for "not given", it would start each node on stores of its own.
func refuseEmptyStores(command *kong.Context) error {
	for _, flag := range command.Flags() {
		if flag.Name != "database-url" && flag.Name != "redis-url" || strings.TrimSpace(flag.Target.String()) != "" {
			continue
		}
		if source := sourceOf(command, flag); source != "" {
			return fmt.Errorf("%s is empty: give it a value, or leave it out for the built-in store", source)
		}
	}
	return nil
}

// sourceOf names the argument or variable that sets a flag, if any does.
func sourceOf(command *kong.Context, flag *kong.Flag) string {
	if slices.ContainsFunc(command.Path, func(step *kong.Path) bool { return step.Flag == flag }) {
		return "--" + flag.Name
	}
	for _, variable := range []string{flag.Envs[0], flag.Envs[0] + "_FILE"} {
		if _, set := os.LookupEnv(variable); set {
			return variable
		}
	}
	return ""
}

// secretFromFile gives a flag tagged secret the content of the file that its _FILE variable names.
func secretFromFile(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
	if !flag.Tag.Has("secret") || os.Getenv(flag.Envs[0]+"_FILE") == "" {
		return nil, nil // this is how a resolver says that it has no value
	}
	variable := flag.Envs[0]
	if os.Getenv(variable) != "" {
		return nil, fmt.Errorf("both %s and %[1]s_FILE are set: keep one", variable)
	}
	lines, err := app.ReadSecretFile(os.Getenv(variable + "_FILE"))
	if err != nil {
		return nil, fmt.Errorf("%s_FILE: %w", variable, err)
	}
	return strings.Join(lines, ","), nil
}
