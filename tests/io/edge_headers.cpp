#include "support/catch.hpp"
#include "support/edges.hpp"
#include "support/files.hpp"

TEST_CASE("a header decides what each column is", "[edge_list]") {
    const auto sample = [](const std::string& name) {
        return edges_in(test::contents_of(test::data_file("faults/" + name)));
    };
    CHECK(sample("r-row-names.txt") == "31 10>20=1 20>30=1");
    CHECK(sample("edge-id-first.csv") == "8 5>6=1 6>7=1");
    CHECK(sample("timestamp.csv") == "2 0>1=1");
    CHECK(edges_in("Source,Target,Id\n0,1,7\n") == "2 0>1=1");
    for (const char* text :
         {"weight,node1,node2\n3,0,1\n", "#weight,source,target\n3,0,1\n", "v u w\n1 0 3\n",
          "id,target_id,source_id,Weight\n7,1,0,3\n", "Source,Target,Type,Weight\n0,1,Directed,3\n",
          "# FromNodeId\tToNodeId\tWeight\n0\t1\t3\n", "from to weight\n1 0 1 3\n"}) {
        INFO(text);
        CHECK(edges_in(text) == "2 0>1=3");
    }
}

TEST_CASE("a header that leaves doubt is refused, and options settle it", "[edge_list]") {
    const std::string text = "buyer,shop,seller,price\n0,9,1,2.5\n";
    CHECK_ERROR(qs::parse_error, "the names \"buyer\", \"shop\", \"seller\", \"price\"", edges_in(text));
    CHECK(edges_in(text, {.source_column = "Buyer", .target_column = "seller", .weight_column = "price"}) ==
          "2 0>1=2.5");
    CHECK_ERROR(qs::parse_error, "which column is \"vendor\"",
                edges_in(text, {.source_column = "buyer", .target_column = "vendor"}));
    CHECK_ERROR(qs::parse_error, "whether \"cost\" is the weight", edges_in("from,to,cost\n0,1,4\n"));
    CHECK(edges_in("from,to,cost\n0,1,4\n", {.weight_column = "cost"}) == "2 0>1=4");
    CHECK_ERROR(qs::parse_error, "no header", edges_in("0 1 4\n", {.weight_column = "cost"}));
}

TEST_CASE("another separator, letter case or order of columns gives the same graph", "[edge_list]") {
    using column = std::array<std::string, 3>;
    for (const auto& [source, target] :
         {std::pair("source", "target"), {"u", "v"}, {"node1", "node2"}, {"from_id", "to_id"}}) {
        std::vector<column> columns{
            {source, "0", "3"}, {target, "2", "1"}, {"weight", "0.5", "7"}, {"time", "99", "98"}};
        std::ranges::sort(columns);
        do {
            for (const std::string separator : {" ", "\t", ",", ";", ", "}) {
                std::string text;
                for (std::size_t line = 0; line < 3; ++line) {
                    for (const column& c : columns) {
                        text += c.at(line) + (&c == &columns.back() ? "\n" : separator);
                    }
                }
                std::string upper = text;
                std::ranges::transform(text, upper.begin(),
                                       [](char c) { return static_cast<char>(std::toupper(c)); });
                for (const std::string& saved : {text, upper, "#" + text, "% " + upper}) {
                    INFO(saved);
                    CHECK(edges_in(saved) == "4 0>2=0.5 3>1=7");
                }
            }
        } while (std::ranges::next_permutation(columns).found);
    }
}

TEST_CASE("a header of very many columns is read in one pass", "[edge_list]") {
    std::string header = "target";
    std::string edge = "1";
    for (int k = 0; k < 400'000; ++k) {
        header += ",c";
        edge += ",5";
    }
    CHECK(edges_in(header + ",source\n" + edge + ",0\n") == "2 0>1=1");
}

TEST_CASE("pairs of times and of attributes are not taken for the ids", "[edge_list]") {
    for (const char* text :
         {"user,friend,time1,time2\n1,2,30,40\n", "from_stop,to_stop,t0,t1\n1,2,30,40\n",
          "dst_ip,src_ip\n2,1\n", "target_user_id,source_user_id\n2,1\n", "id,gene2,gene1\n9,2,1\n",
          "#user,item,timestamp\n1,2,1700000000\n", "# user item timestamp\n1 2 1700000000\n",
          "#weight,a,b\n1,1,2\n", "#weight,source,target,label\n1,1,2,\n", "# weight in kg\n1 2 1\n"}) {
        INFO(text);
        CHECK(edges_in(text) == "3 1>2=1");
    }
    for (const char* text :
         {"caller,callee,start,end\n1,2,30,40\n", "id,parent_id,depth\n1,2,7\n", "id,target,age\n1,2,30\n",
          "src_ip,src_port,dst_ip,dst_port\n1,2,3,4\n", "source,target\n1,2,5\n2,3,7\n"}) {
        CHECK_ERROR(qs::parse_error, "the header has the names", edges_in(text));
    }
    CHECK_ERROR(qs::parse_error, ":3: \"#ff0000,3,4\" may be",
                edges_in("color,source,target\nred,1,2\n#ff0000,3,4\n"));
    CHECK_ERROR(qs::parse_error, ":2: \"#1,1,2\" may be", edges_in("id,source,target\n#1,1,2\n"));
}

TEST_CASE("a header is told from an edge between names", "[edge_list]") {
    std::vector<std::string> names;
    CHECK(edges_in("Source,Target\nweb,Target\n", {.original_names = &names}) == "2 1>0=1");
    CHECK(edges_in("gene1,gene2\nTP53,BRCA\n", {.original_names = &names}) == "2 1>0=1");
    CHECK(edges_in("gene1,gene2\ngene3,gene4\n", {.original_names = &names}) == "4 0>1=1 2>3=1");
}

TEST_CASE("a title above the header is passed over", "[edge_list]") {
    for (const std::string& text :
         {test::contents_of(test::data_file("faults/title-above-header.csv")),
          std::string("\"Flights by route, 2024\",,\r\n,,\r\nsource,target,weight\r\n0,1,12\r\n1,2,7\r\n"),
          std::string("2024 flights from here to there\nall airlines\nfrom to weight\n0 1 12\n1 2 7\n"),
          std::string("Flights;;\nbuyer;seller;weight\n0;1;12\n1;2;7\n")}) {
        INFO(text);
        CHECK(edges_in(text) == "3 0>1=12 1>2=7");
    }
    std::vector<std::string> names;
    CHECK(edges_in("Flights, 2024\n\nfrom,to\nOslo,Rome\n", {.original_names = &names}) == "2 0>1=1");
    CHECK(edges_in("a b\nsource target\n", {.original_names = &names}) == "4 0>1=1 2>3=1");
}

TEST_CASE("a line of sizes never becomes an edge, and DIMACS is named", "[edge_list]") {
    const std::string sized = test::contents_of(test::data_file("faults/size-line.txt"));
    CHECK_ERROR(qs::parse_error, ":2: \"4 4 3\" may be a line of sizes", edges_in(sized));
    CHECK_ERROR(qs::parse_error, "line of sizes", edges_in(sized, {.ignore_weights = true}));
    CHECK(edges_in("source target weight\n" + sized) == "5 4>4=3 1>2=0.5 2>3=1.5 3>4=2");
    for (const char* text :
         {"4 3\n0 1\n1 2\n2 3\n", "4,3\n0,1,5\n1,2,5\n2,3,5\n", "4 4 3\n1 2\n2 3\n3 4\n"}) {
        CHECK_ERROR(qs::parse_error, "may be a line of sizes", edges_in(text));
    }
    CHECK(edges_in("4 4 3\n1 2 1\n2 5 1\n3 4 1\n") == "6 4>4=3 1>2=1 2>5=1 3>4=1");
    CHECK(edges_in("3 2 2\n1 2 1\n2 1 1\n") == "4 3>2=2 1>2=1 2>1=1");

    std::vector<std::string> names;
    const std::string roads = test::contents_of(test::data_file("faults/roads.gr"));
    CHECK_ERROR(qs::parse_error, "DIMACS", edges_in(roads));
    CHECK_ERROR(qs::parse_error, "DIMACS", edges_in("p edge 2 1\ne 1 2\n", {.original_names = &names}));
}
